cmake_minimum_required(VERSION 3.25)
project(voxmill VERSION 0.1.0 LANGUAGES CXX)

set(VOXMILL_PARTS all CACHE STRING "What to build: all, core (needs only two header libraries) or kernels")
set_property(CACHE VOXMILL_PARTS PROPERTY STRINGS all core kernels)
set(VOXMILL_SANITIZE "" CACHE STRING "Sanitizers, as -fsanitize takes them")
option(VOXMILL_TESTS "Build the tests" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/conventions.cmake)
add_subdirectory(src)
if(NOT VOXMILL_PARTS STREQUAL "kernels")
  add_subdirectory(bench/kernels EXCLUDE_FROM_ALL)
endif()

if(VOXMILL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
