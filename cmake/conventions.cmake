# Compiler settings for every target, and the function that makes a folder a library.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# The program and libvoxmill share one build of each folder. Hidden names keep calls as direct as in a program.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Contraction would let the compiler fuse one form of a kernel and not another, and their results must be equal.
set(options -ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${options}>")

# By default GCC collects its garbage early and often, which takes a sixth of its time. This is in kilobytes.
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=1000000>")

if(VOXMILL_PORTABLE)
  add_link_options(-static-libstdc++ LINKER:--exclude-libs,ALL,--as-needed)
  set(header_only_fmt -header-only)
  set(header_only_spdlog _header_only)
endif()

if(VOXMILL_SANITIZE)
  add_compile_options(-fsanitize=${VOXMILL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${VOXMILL_SANITIZE})
endif()

# voxmill_library(FOLDER DEPENDENCY...) builds src/FOLDER as voxmill_FOLDER.
function(voxmill_library folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.h)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$|/backends/(cuda/[a-z]+/|cuda/cuda_device|devices)")  # see cuda.cmake
  add_library(voxmill_${folder} STATIC ${sources})
  set_target_properties(voxmill_${folder} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(voxmill_${folder} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(voxmill_${folder} PUBLIC ${ARGN})
endfunction()
