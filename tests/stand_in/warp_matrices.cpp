// The loads, stores and products behind mma.h.

#include <cstring>

#include "allocations.h"
#include "blocks.h"
#include "vectors.h"

namespace stand_in {
namespace {

constexpr size_t kSide = 16;

void check_tile(const void* memory, unsigned stride, Element element) {
  if (address_of(memory) % 32 != 0) die_in_kernel("a matrix tile is not aligned to 32 bytes");
  if (stride * size_of(element) % 16 != 0) die_in_kernel("a matrix tile's stride is not a multiple of 16 bytes");
}

}  // namespace

void load_tile(float* tile, const void* from, unsigned stride, Element element, bool by_columns) {
  float* whole = meet_for_tile({Meeting::kLoad, from, stride}, tile);
  if (whole == nullptr) return;
  check_tile(from, stride, element);
  vectorised([=] {
    for (size_t row = 0; row < kSide; ++row) widen(whole + row * kSide, from, row * stride, kSide, element);
    if (!by_columns) return;
    for (size_t row = 0; row < kSide; ++row) {
      for (size_t column = 0; column < row; ++column)
        std::swap(whole[row * kSide + column], whole[column * kSide + row]);
    }
  });
}

void store_tile(void* to, const float* tile, unsigned stride, bool by_columns) {
  const float* whole = meet_for_tile({Meeting::kStore, to, stride}, const_cast<float*>(tile));
  if (whole == nullptr) return;
  check_tile(to, stride, Element::kFloat);
  if (stride < kSide) die_in_kernel("the rows of a stored tile overlap");
  for (size_t line = 0; line < kSide; ++line) {
    float* out = static_cast<float*>(to) + line * stride;
    for (size_t i = 0; i < kSide; ++i) out[i] = by_columns ? whole[i * kSide + line] : whole[line * kSide + i];
  }
}

void multiply_tiles(float* d, const float* a, const float* b, const float* c) {
  if (!join_product()) return;
  vectorised([=] {
    for (size_t row = 0; row < kSide; row += 4) {
      EightFloats sums[8];
      std::memcpy(sums, c + row * kSide, sizeof sums);
      for (size_t k = 0; k < kSide; ++k) {
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; ++i)
          sums[i] += a[(row + i / 2) * kSide + k] * *reinterpret_cast<const EightFloats*>(b + k * kSide + i % 2 * 8);
      }
      std::memcpy(d + row * kSide, sums, sizeof sums);
    }
  });
}

}  // namespace stand_in
