#pragma once

// Elementary functions on vectors, good to a few units in the last place.

#include "kernels/simd/vectors.h"

namespace voxmill::kernels::VOXMILL_TARGET {

// Adding this to a small float leaves the nearest integer, in two's complement, in the low bits.
inline constexpr float kRounder = 0x1.8p23F;

// The argument is held within +-60, so that no later product is subnormal, which is slow on some CPUs.
VOXMILL_INLINE Floats exponential(Floats x) {
  x = smaller(splat(60), larger(splat(-60), x));
  const Floats shifted = multiply_add(x, splat(1.44269504F), splat(kRounder));
  const Floats twos = shifted - kRounder;
  // ln 2 in two parts, the first short enough for its product to be exact.
  const Floats rest = multiply_add(twos, splat(-1.42860682e-6F), multiply_add(twos, splat(-0x1.62e4p-1F), x));
  Floats series = splat(1.0F / 720);
  series = multiply_add(series, rest, splat(1.0F / 120));
  series = multiply_add(series, rest, splat(1.0F / 24));
  series = multiply_add(series, rest, splat(1.0F / 6));
  series = multiply_add(series, rest, splat(0.5F));
  series = multiply_add(series, rest, splat(1));
  series = multiply_add(series, rest, splat(1));
  return (Floats)((Words)series + ((Words)shifted << 23));
}

// For positive normal numbers.
VOXMILL_INLINE Floats logarithm(Floats x) {
  constexpr std::uint32_t kBitsOfRootHalf = 0x3F3504F3;
  const Ints twos = (Ints)((Words)x - kBitsOfRootHalf) >> 23;
  const auto near_one = (Floats)((Words)x - ((Words)twos << 23));
  const Floats ratio = (near_one - 1) / (near_one + 1);
  const Floats square = ratio * ratio;
  Floats series = splat(2.0F / 9);
  series = multiply_add(series, square, splat(2.0F / 7));
  series = multiply_add(series, square, splat(2.0F / 5));
  series = multiply_add(series, square, splat(2.0F / 3));
  series = multiply_add(series, square, splat(2));
  return multiply_add(__builtin_convertvector(twos, Floats), splat(0.693147181F), series * ratio);
}

VOXMILL_INLINE Floats square_root(Floats x) {
  for (int lane = 0; lane < kWidth; ++lane) x[lane] = __builtin_sqrtf(x[lane]);
  return x;
}

VOXMILL_INLINE Floats times_sigmoid(Floats value, Floats gate) { return value / (1 + exponential(-gate)); }
VOXMILL_INLINE Floats silu(Floats x) { return times_sigmoid(x, x); }
VOXMILL_INLINE Floats hyperbolic_tangent(Floats x) { return times_sigmoid(splat(2), x + x) - 1; }

// With a = |x|, it is relu(x) - a * Phi(-a). The series is a minimax fit of ln(2 Phi(-a)), and the result is within
// 1e-6.
VOXMILL_INLINE Floats gelu(Floats x) {
  const Floats size = magnitude(x);
  Floats series = splat(-3.40772487e-4F);
  series = multiply_add(series, size, splat(5.0072898e-3F));
  series = multiply_add(series, size, splat(-3.61889797e-2F));
  series = multiply_add(series, size, splat(-0.318523064F));
  series = multiply_add(series, size, splat(-0.797828193F));
  return multiply_add(size * -0.5F, exponential(series * size), larger(Floats{}, x));
}

// A NaN passes through, so that a broken model is noticed.
VOXMILL_INLINE Floats relu(Floats x) { return larger(Floats{}, x); }

}  // namespace voxmill::kernels::VOXMILL_TARGET
