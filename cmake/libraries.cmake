# Finds the libraries, each in its least version or later, and names all that are missing at once.

set(missing_libraries "")

# voxmill_need(FOUND_VARIABLE LIBRARY DEBIAN_PACKAGES FEDORA_PACKAGES)
macro(voxmill_need found library debian fedora)
  if(NOT ${found})
    string(APPEND missing_libraries "\n    ${library}")
    string(APPEND missing_on_debian " ${debian}")
    string(APPEND missing_on_fedora " ${fedora}")
  endif()
endmacro()

# voxmill_package(NAME VERSION DEBIAN FEDORA [OPTION...]) takes any later version, which some packages' own test would not.
macro(voxmill_package name version debian fedora)
  find_package(${name} QUIET ${ARGN})
  set(found_version ${${name}_VERSION} ${${name}_VERSION_STRING})
  string(TOUPPER ${name} capitals)
  list(APPEND found_version ${${capitals}_VERSION} 0)
  list(GET found_version 0 found_version)
  if(found_version VERSION_LESS ${version})
    set(${name}_FOUND FALSE)
  endif()
  voxmill_need(${name}_FOUND "${name} ${version}" "${debian}" "${fedora}")
endmacro()

# voxmill_module(TARGET DEBIAN FEDORA MODULE>=VERSION...) makes PkgConfig::TARGET.
macro(voxmill_module target debian fedora)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(${target} QUIET IMPORTED_TARGET ${ARGN})
  endif()
  string(REPLACE ";" ", " modules "${ARGN}")
  string(REPLACE ">=" " " modules "${modules}")
  voxmill_need(${target}_FOUND "${modules}" "${debian}" "${fedora}")
endmacro()

voxmill_package(fmt 9.1 libfmt-dev fmt-devel)
voxmill_package(nlohmann_json 3.11 nlohmann-json3-dev json-devel)
voxmill_package(CURL 7.85 libcurl4-openssl-dev libcurl-devel)
voxmill_package(OpenSSL 3.0 libssl-dev openssl-devel COMPONENTS Crypto SSL)
voxmill_package(SQLite3 3.35 libsqlite3-dev sqlite-devel)
voxmill_package(Eigen3 3.4 libeigen3-dev eigen3-devel NO_MODULE)
voxmill_package(CLI11 2.1 libcli11-dev cli11-devel)
voxmill_package(spdlog 1.10 libspdlog-dev spdlog-devel)

# It is part of glibc, but where GNU's own library is installed, that one's header may come first.
find_library(VOXMILL_ICONV_LIBRARY iconv)
find_package(PkgConfig QUIET)
voxmill_need(PKG_CONFIG_FOUND pkg-config pkg-config pkgconf-pkg-config)
voxmill_module(ffmpeg "libavformat-dev libavcodec-dev libswresample-dev libavutil-dev" ffmpeg-free-devel
  libavformat>=59.27 libavcodec>=59.37 libswresample>=4.7 libavutil>=57.28)  # FFmpeg 5.1
voxmill_module(utf8proc libutf8proc-dev utf8proc-devel libutf8proc>=2.6)
voxmill_module(prometheus prometheus-cpp-dev prometheus-cpp-devel prometheus-cpp-core>=1.0)
voxmill_module(archive libarchive-dev libarchive-devel libarchive>=3.5)
voxmill_module(yaml libyaml-dev libyaml-devel yaml-0.1>=0.2)

find_library(VOXMILL_CSV_LIBRARY csv)
voxmill_need(VOXMILL_CSV_LIBRARY "libcsv 3.0" libcsv-dev libcsv-devel)
# Only its headers are used, and those may come with no file for CMake.
find_path(VOXMILL_BOOST_HEADERS boost/beast.hpp)
if(VOXMILL_BOOST_HEADERS)
  file(STRINGS ${VOXMILL_BOOST_HEADERS}/boost/version.hpp has_boost REGEX "define BOOST_VERSION (107[4-9]|10[89]|1[1-9])")
endif()
voxmill_need(has_boost "Boost 1.74" libboost-dev boost-devel)
find_path(VOXMILL_PROTOZERO_HEADERS protozero/pbf_reader.hpp)
voxmill_need(VOXMILL_PROTOZERO_HEADERS "protozero 1.7" libprotozero-dev protozero-devel)

if(missing_libraries)
  message(FATAL_ERROR "voxmill needs these, in this version or a later one:${missing_libraries}\n"
    "On Debian 12, Ubuntu 24.04 or later:\n    apt-get install${missing_on_debian}\n"
    "On Fedora, they are likely to be:\n    dnf install${missing_on_fedora}\n"
    "On an older system, use the wheel or the tarball, which carry their libraries.")
endif()

add_library(boost_headers INTERFACE)
target_include_directories(boost_headers SYSTEM INTERFACE ${VOXMILL_BOOST_HEADERS})
add_library(protozero INTERFACE)
target_include_directories(protozero SYSTEM INTERFACE ${VOXMILL_PROTOZERO_HEADERS})
