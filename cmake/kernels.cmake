# voxmill_kernel_target(NAMESPACE INSTRUCTION_SET OPTION...) compiles the kernels once more, as kernels_NAMESPACE.
function(voxmill_kernel_target namespace instruction_set)
  string(MAKE_C_IDENTIFIER ${instruction_set} macro)
  string(TOUPPER ${macro} macro)
  add_library(kernels_${namespace} OBJECT ${PROJECT_SOURCE_DIR}/src/kernels/target.cpp)
  target_include_directories(kernels_${namespace} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(kernels_${namespace} PRIVATE
    VOXMILL_${macro} VOXMILL_TARGET=${namespace} VOXMILL_TARGET_NAME="${instruction_set}")
  # Optimised in every build: tiles that are not unrolled are too slow even to debug with.
  target_compile_options(kernels_${namespace} PRIVATE -O2 -Wno-psabi ${ARGN})
endfunction()

voxmill_kernel_target(portable portable)
set(VOXMILL_KERNEL_TARGETS kernels_portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx512_options -mfma -mavx512f -mavx512bw -mavx512dq -mavx512vl)
  voxmill_kernel_target(avx2 avx2 -mavx2 -mfma)
  voxmill_kernel_target(avx512 avx512 ${avx512_options})
  voxmill_kernel_target(avx512_vnni avx512-vnni ${avx512_options} -mavx512vnni)
  voxmill_kernel_target(amx amx ${avx512_options} -mavx512vnni -mamx-tile -mamx-int8)
  list(APPEND VOXMILL_KERNEL_TARGETS kernels_avx2 kernels_avx512 kernels_avx512_vnni kernels_amx)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  voxmill_kernel_target(neon_dot neon-dot -march=armv8.2-a+dotprod)
  list(APPEND VOXMILL_KERNEL_TARGETS kernels_neon_dot)
endif()

add_library(voxmill_kernels STATIC
  ${PROJECT_SOURCE_DIR}/src/kernels/instruction_sets.cpp ${PROJECT_SOURCE_DIR}/src/kernels/packing.cpp
  ${PROJECT_SOURCE_DIR}/src/kernels/audition.cpp)
target_include_directories(voxmill_kernels PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(voxmill_kernels PRIVATE ${VOXMILL_KERNEL_TARGETS})
set(VOXMILL_KERNEL_TARGETS ${VOXMILL_KERNEL_TARGETS} PARENT_SCOPE)
