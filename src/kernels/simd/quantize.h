#pragma once

// Rotating a row spreads its outliers, so that one scale suits all of it. Weights get the same rotation, which leaves
// the product as it was. Nothing here is fused, so every instruction set gives the same bytes.

#include "kernels/simd/functions.h"
#include "kernels/simd/int8_tile.h"

namespace voxmill::kernels::VOXMILL_TARGET {

inline constexpr int kUnitVectors = kDepthUnit / kWidth;

// Without fixed random signs, the transform would gather a row's mean into one huge value.
struct RotationSigns {
  float of[kMaxRotation] = {};

  constexpr RotationSigns() {
    std::uint64_t state = 1;
    for (float& sign : of) {
      state = state * 6364136223846793005U + 1442695040888963407U;
      sign = (state >> 63) != 0 ? -1.0F : 1.0F;
    }
  }
};
alignas(64) inline constexpr RotationSigns kRotationSigns;

template <int Distance = 1>
VOXMILL_INLINE Floats transform_lanes(Floats value) {
  if constexpr (Distance == kWidth) {
    return value;
  } else {
    const Floats signs = (lane_numbers() & Distance) != 0 ? splat(-1) : splat(1);
    return transform_lanes<2 * Distance>(multiply_add(value, signs, exchange<Distance>(value)));
  }
}

template <int Count>
VOXMILL_INLINE void transform_vectors(Floats (&vectors)[Count]) {
  VOXMILL_UNROLL
  for (int stage = 0; stage < __builtin_ctz(Count); ++stage) {
    const int distance = 1 << stage;
    VOXMILL_UNROLL
    for (int low = 0; low < Count; ++low) {
      if ((low & distance) != 0) continue;
      const Floats difference = vectors[low] - vectors[low | distance];
      vectors[low] += vectors[low | distance];
      vectors[low | distance] = difference;
    }
  }
}

VOXMILL_INLINE void transform_unit(const float* input, const float* signs, float* output) {
  Floats vectors[kUnitVectors];
  VOXMILL_UNROLL
  for (Index v = 0; v < kUnitVectors; ++v) {
    vectors[v] = transform_lanes(load<Floats>(input + v * kWidth) * load<Floats>(signs + v * kWidth));
  }
  transform_vectors(vectors);
  VOXMILL_UNROLL
  for (Index v = 0; v < kUnitVectors; ++v) store(output + v * kWidth, vectors[v]);
}

// Joins transforms of `size` values into transforms of Radix times as many.
template <int Radix>
VOXMILL_INLINE void join_transforms(float* row, Index depth, Index size) {
  for (float* first = row; first < row + depth; first += Radix * size) {
    for (float* at = first; at < first + size; at += kWidth) {
      Floats vectors[Radix];
      VOXMILL_UNROLL
      for (int v = 0; v < Radix; ++v) vectors[v] = load<Floats>(at + v * size);
      transform_vectors(vectors);
      VOXMILL_UNROLL
      for (int v = 0; v < Radix; ++v) store(at + v * size, vectors[v]);
    }
  }
}

// A Walsh-Hadamard transform, not normalised. It spreads outliers, as in Ashkboos et al., "QuaRot", 2024.
inline void rotate(const float* input, int count, float* output) {
  const Index depth = padded_depth(count);
  if (count < depth) {
    std::memcpy(output, input, count * sizeof(float));
    std::memset(output + count, 0, (depth - count) * sizeof(float));
    input = output;
  }
  for (Index k = 0; k < depth; k += kDepthUnit) {
    transform_unit(input + k, kRotationSigns.of + k % kMaxRotation, output + k);
  }
  Index size = kDepthUnit;
  for (; 4 * size <= rotation_size(count); size *= 4) join_transforms<4>(output, depth, size);
  if (size < rotation_size(count)) join_transforms<2>(output, depth, size);
}

// The smallest scale that keeps the row within the limits. It fetches half a row at `ahead` meanwhile, as does the
// next.
inline float scale_for(const float* row, Index depth, const RoundingLimits& limits, const float* ahead) {
  constexpr int kRun = kWidth < kGroupWords ? kWidth : kGroupWords;
  Floats value{};
  Floats pair{};
  Floats squared_norm{};
  for (const float* half = row; half < row + depth; half += Index{2} * kLanes) {
    __builtin_prefetch(ahead + (half - row) / 2, 0, 2);
    VOXMILL_UNROLL
    for (Index lane = 0; lane < kLanes; lane += larger(kWidth, kGroupWords)) {
      Floats squares[kGroupWords / kRun];
      VOXMILL_UNROLL
      for (Index part = 0; part < kGroupWords / kRun; ++part) {
        const Floats low = magnitude(load<Floats>(half + lane + part * kWidth));
        const Floats high = magnitude(load<Floats>(half + kLanes + lane + part * kWidth));
        value = larger(value, larger(low, high));
        pair = larger(pair, low + high);
        squares[part] = low * low + high * high;
      }
      if constexpr (kRun < kGroupWords) squares[0] += squares[kGroupWords / kRun - 1];
      squared_norm = larger(squared_norm, fold<kRun>(squares[0], kAdd));
    }
  }
  // Below this, squares underflow and the norm would be missed.
  constexpr float kLeastScale = 1e-15F;
  const float for_values = fold<kWidth>(larger(value / limits.value, pair / limits.pair), kLarger)[0];
  const float for_groups = __builtin_sqrtf(fold<kWidth>(squared_norm, kLarger)[0]) / limits.group_norm;
  return larger(kLeastScale, larger(for_values, for_groups));
}

inline void round_to_bytes(const float* row, Index depth, float factor, std::int8_t* output, const float* ahead) {
  for (Index unit = 0; unit < depth; unit += kDepthUnit) {
    __builtin_prefetch(ahead + unit / 2, 0, 2);
    __builtin_prefetch(ahead + unit / 2 + kLanes, 0, 2);
    VOXMILL_UNROLL
    for (Index lane = 0; lane < kLanes; lane += kWidth) {
      Words words{};
      VOXMILL_UNROLL
      for (Index byte = 0; byte < 4; ++byte) {
        const auto rounded = (Words)(load<Floats>(row + unit + byte * kLanes + lane) * factor + kRounder);
        words |= (rounded & 0xFFU) << static_cast<unsigned>(8 * byte);
      }
      store(output + unit + 4 * lane, words);
    }
  }
}

inline void quantize(ConstMatrix input, const RoundingLimits& limits, QuantizedRows output, float* scratch) {
  for (int row = 0; row < input.rows; ++row) {
    rotate(input[row], input.columns, scratch);
    const float* next = input[smaller(row + 1, input.rows - 1)];
    const float scale = scale_for(scratch, output.depth, limits, next);
    round_to_bytes(scratch, output.depth, 1 / scale, output.values(row), next + input.columns / 2);
    write_offsets(output.values(row), output.depth, output.offsets(row));
    store(output.scale(row), scale);
  }
}

}  // namespace voxmill::kernels::VOXMILL_TARGET
