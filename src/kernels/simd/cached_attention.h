#pragma once

// One query reads each cached row once, so memory sets the pace and the loops can be plain.

#include "kernels/kernels.h"
#include "kernels/simd/vectors.h"

namespace voxmill::kernels::VOXMILL_TARGET {

inline constexpr int kPlaneVectors = kPlaneChannels / kWidth;

// Calls visit(number, channels) on each row.
template <bool Narrow, typename Visit>
VOXMILL_INLINE void for_each_row_as(const PlaneRows& rows, Visit visit) {
  constexpr Index kRowBytes = Index{kPlaneChannels} * (Narrow ? 2 : 4);
  // The CPU's own prefetching stops at the end of each page.
  constexpr Index kBytesAhead = 2048;
  Index number = 0;
  for (int run = 0; run < rows.runs; ++run) {
    const std::byte* row = rows.plane + load<int>(static_cast<const int*>(rows.starts) + run) * kRowBytes;
    for (const Index end = number + rows.run; number < end; ++number, row += kRowBytes) {
      VOXMILL_UNROLL
      for (Index line = 0; line < kRowBytes; line += 64) __builtin_prefetch(row + kBytesAhead + line);
      Floats channels[kPlaneVectors];
      VOXMILL_UNROLL
      for (Index v = 0; v < kPlaneVectors; ++v) {
        const auto words = load<Words>(row + v * sizeof(Words) % kRowBytes);
        channels[v] = (Floats)(!Narrow ? words : v < kPlaneVectors / 2 ? words << 16 : words & 0xFFFF0000U);
      }
      visit(number, channels);
    }
  }
}

template <typename Visit>
VOXMILL_INLINE void for_each_row(const PlaneRows& rows, Visit visit) {
  if (rows.is_quantized) {
    for_each_row_as<true>(rows, visit);
  } else {
    for_each_row_as<false>(rows, visit);
  }
}

inline void add_cached_scores(const float* query, const PlaneRows& keys, float* scores) {
  Floats factors[kPlaneVectors];
  VOXMILL_UNROLL
  for (Index v = 0; v < kPlaneVectors; ++v) factors[v] = load<Floats>(query + v * kWidth);
  for_each_row(
      keys, [&](Index number, const Floats(&key)[kPlaneVectors]) __attribute__((always_inline)) {
        Floats sums[2] = {factors[0] * key[0], factors[1] * key[1]};
        VOXMILL_UNROLL
        for (int v = 2; v < kPlaneVectors; ++v) sums[v % 2] = multiply_add(factors[v], key[v], sums[v % 2]);
        scores[number] += fold<kWidth>(sums[0] + sums[1], kAdd)[0];
      });
}

inline void mix_cached_values(const float* weights, const PlaneRows& values, float* output) {
  Floats sums[kPlaneVectors] = {};
  for_each_row(
      values, [&](Index number, const Floats(&value)[kPlaneVectors]) __attribute__((always_inline)) {
        const Floats weight = splat(weights[number]);
        VOXMILL_UNROLL
        for (int v = 0; v < kPlaneVectors; ++v) sums[v] = multiply_add(weight, value[v], sums[v]);
      });
  VOXMILL_UNROLL
  for (Index v = 0; v < kPlaneVectors; ++v) store(output + v * kWidth, sums[v]);
}

}  // namespace voxmill::kernels::VOXMILL_TARGET
