file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kernels_tests ${sources} ${PROJECT_SOURCE_DIR}/src/backends/reference/loops.cpp)
target_link_libraries(kernels_tests PRIVATE voxmill_kernels GTest::gtest_main)
add_test(NAME kernels COMMAND kernels_tests)

# SIMDe stands in for the instructions, so that no machine leaves a kernel unrun. The sanitizers would take many minutes
# to compile it.
if(NOT CMAKE_CROSSCOMPILING AND NOT VOXMILL_SANITIZE)
  foreach(instruction_set avx2 avx512 avx512-vnni amx neon-dot)
    string(MAKE_C_IDENTIFIER emulated_${instruction_set} namespace)
    voxmill_kernel_target(${namespace} ${instruction_set} -DVOXMILL_EMULATED -O1)
    target_link_libraries(kernels_tests PRIVATE kernels_${namespace})
  endforeach()
  target_include_directories(kernels_emulated_amx PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(kernels_tests PRIVATE VOXMILL_HAS_EMULATED_KERNELS)

  foreach(target ${VOXMILL_KERNEL_TARGETS})
    add_test(NAME ${target}_shares_no_code COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DOBJECT=$<TARGET_OBJECTS:${target}>
      -DTARGET=${target} -P ${CMAKE_CURRENT_SOURCE_DIR}/shares_no_code.cmake)
  endforeach()
endif()
