#pragma once

// Loops that do nothing but one kind of work, for the rooflines.

#include "kernels/simd/vectors.h"

namespace voxmill::kernels::VOXMILL_TARGET {

// Independent sums, enough to hide the latency of two pipes.
inline constexpr int kPeakChains = 12;

// Each call may have changed the value, as far as the compiler knows, so it can neither hoist nor drop its uses.
template <typename Vector>
VOXMILL_INLINE void obscure(Vector& value) {
#if defined(VOXMILL_EMULATED) || !(defined(__x86_64__) || defined(__aarch64__))
  asm volatile("" : "+m"(value));
#elif defined(__x86_64__)
  asm volatile("" : "+v"(value));
#else
  asm volatile("" : "+w"(value));
#endif
}

template <typename Sum, typename Factor, typename Step>
VOXMILL_INLINE void repeat(int turns, Factor left, Factor right, Step step) {
  Sum sums[kPeakChains] = {};
  for (int turn = 0; turn < turns; ++turn) {
    VOXMILL_UNROLL
    for (Sum& sum : sums) {
      obscure(left);
      obscure(right);
      sum = step(sum, left, right);
      obscure(sum);
    }
  }
}

// Without a dot product, this widens every product. The real tile does so less often, and may pass this peak.
inline double repeat_int8(int turns) {
  repeat<Ints>(turns, 0x81828384U - Words{}, 0x01FF02FEU - Words{}, [](Ints sum, Words weights, Words activations) {
#if defined(VOXMILL_HAS_DOT)
    return add_dots(sum, weights, activations);
#else
    return sum + widen_pairs(multiply_pairs(weights, activations));
#endif
  });
  return 8.0 * kWidth * kPeakChains * turns;
}

inline double repeat_float(int turns) {
  repeat<Floats>(turns, splat(0.7F), splat(0.3F),
                 [](Floats sum, Floats a, Floats b) { return multiply_add(a, b, sum); });
  return 2.0 * kWidth * kPeakChains * turns;
}

// `count` is a multiple of 256.
inline void read_memory(const std::byte* bytes, std::size_t count) {
  constexpr Index kStep = 256;
  for (const std::byte* end = bytes + count; bytes < end; bytes += kStep) {
    VOXMILL_UNROLL
    for (Index at = 0; at < kStep; at += sizeof(Words)) {
      auto words = load<Words>(bytes + at);
      obscure(words);
    }
  }
}

}  // namespace voxmill::kernels::VOXMILL_TARGET
