# The compiler and libraries of the tarball and the wheels. nvcc 13.0 takes no later GCC.
channels: [conda-forge]
dependencies:
  - gxx_linux-64=15
  - sysroot_linux-64=2.28
  - eigen=5
  - fmt=12.1
  - libboost-headers=1.91
  - libsqlite=3
  - libutf8proc=2
  - nlohmann_json=3
  - openssl=3
  - spdlog=1.17
  - yaml=0.2
  - zlib=1
