# The wheel: the extension and the command. pip builds this, through ../pyproject.toml.
cmake_minimum_required(VERSION 3.25)
project(voxmill_python LANGUAGES CXX)

set(VOXMILL_INSTALLED "" CACHE PATH "The tree of scripts/package, to use in place of building voxmill")

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)
nanobind_add_module(_native NB_STATIC STABLE_ABI native.cpp)
target_compile_features(_native PRIVATE cxx_std_20)

set(licenses ${SKBUILD_METADATA_DIR}/licenses/carried)
if(VOXMILL_INSTALLED)
  find_package(voxmill REQUIRED PATHS ${VOXMILL_INSTALLED} NO_DEFAULT_PATH)
  target_link_libraries(_native PRIVATE voxmill::voxmill)
  target_link_options(_native PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL)
  set(command ${VOXMILL_INSTALLED}/bin/voxmill)
  install(DIRECTORY ${VOXMILL_INSTALLED}/share/doc/voxmill/licenses/ DESTINATION ${licenses})
else()
  set(CMAKE_UNITY_BUILD ON)
  add_subdirectory(.. engine EXCLUDE_FROM_ALL)
  target_link_libraries(_native PRIVATE voxmill_capi)
  add_dependencies(_native voxmill)
  set(command $<TARGET_FILE:voxmill>)
endif()

# nanobind and its hash map are compiled in. The map's only copy of its terms is the comment that starts its header.
file(GLOB nanobind_terms ${NB_DIR}/../nanobind-*.dist-info/licenses/LICENSE)
if(NOT nanobind_terms)
  message(FATAL_ERROR "nanobind's licence is not beside ${NB_DIR}; install nanobind with pip")
endif()
file(READ ${NB_DIR}/ext/robin_map/include/tsl/robin_map.h header)
string(REGEX MATCH "^[^#]*" robin_map_terms "${header}")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/robin-map "${robin_map_terms}")
install(FILES ${nanobind_terms} DESTINATION ${licenses} RENAME nanobind)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/robin-map DESTINATION ${licenses})

install(TARGETS _native DESTINATION voxmill)
install(PROGRAMS ${command} DESTINATION ${SKBUILD_SCRIPTS_DIR})
