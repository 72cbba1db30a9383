#pragma once

// The AMX instructions that the kernels use, after Intel's description of each. What would fault on a CPU ends the
// test.

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace voxmill::kernels::emulated_amx::tiles {

inline constexpr int kTiles = 8;
inline constexpr int kMostRows = 16;
inline constexpr int kMostRowBytes = 64;

struct Tile {
  int rows = 0;
  int row_bytes = 0;
  std::uint8_t bytes[kMostRows][kMostRowBytes] = {};
};

inline thread_local Tile registers[kTiles];

inline void require(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "AMX would fault: %s\n", rule);
  std::abort();
}

inline Tile& configured(int number) {
  require(number >= 0 && number < kTiles && registers[number].rows > 0, "a tile must be configured");
  require(registers[number].row_bytes % 4 == 0, "a row must be whole words");
  return registers[number];
}

inline void release() {
  for (Tile& tile : registers) tile = {};
}

inline void load_config(const void* memory) {
  const auto* config = static_cast<const std::uint8_t*>(memory);
  require(config[0] == 1, "the palette must be 1");
  for (int at = 1; at < 64; ++at) {
    require((at >= 16 && at < 32) || (at >= 48 && at < 56) || config[at] == 0, "reserved bytes must be zero");
  }
  for (int number = 0; number < kTiles; ++number) {
    const Tile& tile =
        registers[number] = {config[48 + number], config[16 + 2 * number] | config[17 + 2 * number] << 8};
    require(tile.rows <= kMostRows && tile.row_bytes <= kMostRowBytes, "a tile must fit the palette");
  }
}

inline void zero(int number) { std::memset(configured(number).bytes, 0, sizeof(Tile::bytes)); }

inline void load(int number, const void* base, std::ptrdiff_t stride) {
  Tile& tile = configured(number);
  for (int row = 0; row < tile.rows; ++row) {
    std::memcpy(tile.bytes[row], static_cast<const char*>(base) + row * stride, tile.row_bytes);
  }
}

inline void store(int number, void* base, std::ptrdiff_t stride) {
  const Tile& tile = configured(number);
  for (int row = 0; row < tile.rows; ++row) {
    std::memcpy(static_cast<char*>(base) + row * stride, tile.bytes[row], tile.row_bytes);
  }
}

// TDPBSUD: the first factor's bytes are signed, and the second's unsigned.
inline void add_signed_by_unsigned(int sums_number, int left_number, int right_number) {
  require(sums_number != left_number && sums_number != right_number && left_number != right_number,
          "tiles must differ");
  Tile& sums = configured(sums_number);
  const Tile& left = configured(left_number);
  const Tile& right = configured(right_number);
  require(sums.rows == left.rows && sums.row_bytes == right.row_bytes && left.row_bytes == 4 * right.rows,
          "the shapes must fit together");
  for (int row = 0; row < sums.rows; ++row) {
    for (int column = 0; column < sums.row_bytes; column += 4) {
      std::int32_t sum = 0;
      std::memcpy(&sum, &sums.bytes[row][column], sizeof sum);
      for (int k = 0; k < left.row_bytes; ++k) {
        sum += static_cast<std::int8_t>(left.bytes[row][k]) * right.bytes[k / 4][column + k % 4];
      }
      std::memcpy(&sums.bytes[row][column], &sum, sizeof sum);
    }
  }
}

}  // namespace voxmill::kernels::emulated_amx::tiles

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): they stand for the compiler's own
#undef _tile_zero
#undef _tile_loadd
#undef _tile_stored
#undef _tile_dpbsud
#define _tile_loadconfig tiles::load_config
#define _tile_release tiles::release
#define _tile_zero tiles::zero
#define _tile_loadd tiles::load
#define _tile_stored tiles::store
#define _tile_dpbsud tiles::add_signed_by_unsigned
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
