if(CMAKE_CROSSCOMPILING)
  set(VOXMILL_GOOGLETEST /usr/src/googletest CACHE PATH "GoogleTest's source, for building it for the other machine")
  set(BUILD_GMOCK OFF)
  set(INSTALL_GTEST OFF)
  enable_language(C)
  add_subdirectory(${VOXMILL_GOOGLETEST} googletest EXCLUDE_FROM_ALL SYSTEM)
else()
  find_package(GTest REQUIRED)
endif()

# The tests' own code need not be fast, and builds in half the time.
add_compile_options(-O0)
# In the tests' own code, checks at every use of a pointer would take a third of the build. The product keeps them.
if(VOXMILL_SANITIZE MATCHES undefined)
  add_compile_options(-fno-sanitize=vptr,null,alignment,pointer-overflow,object-size)
endif()
include_directories(${CMAKE_CURRENT_SOURCE_DIR})

# The kernels start no thread.
if(NOT VOXMILL_SANITIZE STREQUAL "thread")
  add_subdirectory(kernels)
endif()
if(VOXMILL_PARTS STREQUAL "kernels")
  return()
endif()

find_package(rapidcheck REQUIRED)

add_library(tiny_checkpoint STATIC support/tiny_checkpoint.cpp support/tiny_whisper.cpp support/tiny_bert.cpp
  support/tiny_campplus.cpp)
target_link_libraries(tiny_checkpoint PUBLIC voxmill_base)
set_target_properties(tiny_checkpoint PROPERTIES UNITY_BUILD OFF)  # the models name their sizes alike
add_executable(make_tiny_checkpoint support/make_tiny_checkpoint.cpp)
target_link_libraries(make_tiny_checkpoint PRIVATE tiny_checkpoint)

# These headers take longer to parse than most tests. They are precompiled for one set of flags, and CMake would give a
# program and a library different ones for position-independent code.
add_library(test_headers OBJECT support/test_headers.cpp)
set_target_properties(test_headers PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_link_libraries(test_headers PRIVATE core_libraries GTest::gmock_main rapidcheck)
target_precompile_headers(test_headers PRIVATE <algorithm> <filesystem> <fstream> <future> <random> <gmock/gmock.h> <rapidcheck.h>)

# voxmill_tests(FOLDER DEPENDENCY...) builds tests/FOLDER as the program FOLDER_tests.
function(voxmill_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE voxmill_${folder} GTest::gmock_main rapidcheck ${ARGN})
  target_precompile_headers(${folder}_tests REUSE_FROM test_headers)
  set_target_properties(${folder}_tests PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  add_test(NAME ${folder} COMMAND ${folder}_tests)
endfunction()

voxmill_tests(base)
voxmill_tests(runtime)
voxmill_tests(speech tiny_checkpoint)
voxmill_tests(lab tiny_checkpoint)
target_compile_definitions(lab_tests PRIVATE STORED_ACTIVATIONS="${CMAKE_CURRENT_SOURCE_DIR}/lab/activations")
if(VOXMILL_PARTS STREQUAL "all")
  voxmill_tests(capi tiny_checkpoint)
endif()
if(VOXMILL_SANITIZE STREQUAL "thread")
  return()
endif()

add_executable(cuda_tests cuda/backend_test.cpp cuda/narrow_numbers_test.cpp)
target_link_libraries(cuda_tests PRIVATE voxmill_lab tiny_checkpoint cuda_stand_in GTest::gmock_main)
set_target_properties(cuda_tests PROPERTIES USES_STAND_IN ON)
add_test(NAME cuda COMMAND cuda_tests)

# Tests put its folder in LD_LIBRARY_PATH. It is never installed.
add_library(nrt SHARED neuron/stand_in/libnrt.cpp neuron/stand_in/xla_process.cpp)
target_link_libraries(nrt PRIVATE core_libraries)
target_compile_definitions(nrt PRIVATE XLA_CORE="${CMAKE_CURRENT_SOURCE_DIR}/neuron/stand_in/xla_core.py")
set_target_properties(nrt PROPERTIES SOVERSION 1 CXX_VISIBILITY_PRESET default
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/neuron-stand-in)

voxmill_tests(graph)
voxmill_tests(backends)
voxmill_tests(transcript)
voxmill_tests(models tiny_checkpoint voxmill_backends)
if(VOXMILL_PARTS STREQUAL "core")
  return()
endif()

add_executable(redact_text support/redact_text.cpp)
target_link_libraries(redact_text PRIVATE voxmill_transcriber)

voxmill_tests(text)
voxmill_tests(audio)
voxmill_tests(hub)
voxmill_tests(jobs)
target_compile_definitions(jobs_tests PRIVATE REPOSITORY="${PROJECT_SOURCE_DIR}")
voxmill_tests(fit tiny_checkpoint)
voxmill_tests(server)
