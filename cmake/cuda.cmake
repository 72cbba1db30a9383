# The part of the CUDA back end that needs the toolkit. Libraries link it through `voxmill_devices`.

set(cuda_folder ${PROJECT_SOURCE_DIR}/src/backends/cuda)

if(VOXMILL_CUDA AND NOT VOXMILL_SANITIZE)
  find_package(CUDAToolkit 12.0 QUIET)
endif()

if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE AND TARGET CUDA::cublasLt)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "The CUDA compiler")
  # The last also keeps its PTX, which the driver compiles for newer GPUs.
  set(CMAKE_CUDA_ARCHITECTURES 80-real 89-real 90 CACHE STRING "The GPUs to compile for")
  if(CMAKE_VERSION VERSION_LESS 3.25.2)  # which first knew the flag
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  endif()
  set(CMAKE_CUDA_STANDARD 20)
  enable_language(CUDA)

  file(GLOB runtime CONFIGURE_DEPENDS ${cuda_folder}/runtime/*.cpp)
  file(GLOB kernels CONFIGURE_DEPENDS ${cuda_folder}/kernels/*.cu)
  add_library(voxmill_cuda_device STATIC ${runtime} ${kernels})
  # They share few headers, so joining them would only keep cores idle.
  set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  # The runtime is linked in and opens the driver when first called. cuBLASLt is opened by name, so a machine with
  # neither still starts the program.
  target_link_libraries(voxmill_cuda_device PUBLIC voxmill_backends PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
  target_compile_definitions(voxmill_cuda_device PRIVATE VOXMILL_CUBLASLT="libcublasLt.so.${CUDAToolkit_VERSION_MAJOR}")
  target_compile_options(voxmill_cuda_device PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo $<$<BOOL:${VOXMILL_TESTS}>:--Werror=all-warnings> --diag-suppress=554>)
  target_link_options(voxmill_cuda_device INTERFACE LINKER:-rpath,${CUDAToolkit_LIBRARY_DIR})
  message(STATUS "The CUDA back end is built with toolkit ${CUDAToolkit_VERSION}")
else()
  add_library(voxmill_cuda_device STATIC ${cuda_folder}/absent/absent.cpp)
  target_link_libraries(voxmill_cuda_device PUBLIC voxmill_backends)
  message(STATUS "The CUDA back end is left out")
endif()

# A program with the property USES_STAND_IN gets the same sources as tests/stand_in builds them.
set(voxmill_cuda $<IF:$<BOOL:$<TARGET_PROPERTY:USES_STAND_IN>>,voxmill_cuda_on_stand_in,voxmill_cuda_device>)

# What calls that part comes after it, so that the linker meets no cycle.
add_library(voxmill_devices STATIC ${cuda_folder}/cuda_device.cpp ${PROJECT_SOURCE_DIR}/src/backends/devices.cpp)
target_link_libraries(voxmill_devices PUBLIC voxmill_backends ${voxmill_cuda})
