#pragma once

// Loads, loops and reductions. Sums always run in 16 lanes, so every vector width adds in the same order.

#include <cstddef>
#include <cstring>
#include <utility>

#include "kernels/simd/instructions.h"

namespace voxmill::kernels::VOXMILL_TARGET {

inline constexpr int kLanes = 16;
inline constexpr int kParts = kLanes / kWidth;

// Offsets into buffers are computed in this type.
using Index = std::ptrdiff_t;

template <typename T>
VOXMILL_INLINE T load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <typename T>
VOXMILL_INLINE void store(void* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

template <typename T>
VOXMILL_INLINE T larger(T a, T b) {
  return a > b ? a : b;
}

template <typename T>
VOXMILL_INLINE T smaller(T a, T b) {
  return a < b ? a : b;
}

// Subtracting zero changes nothing, not even the sign of a zero, so only the broadcast is left.
VOXMILL_INLINE Floats splat(float value) { return value - Floats{}; }
VOXMILL_INLINE Words splat_word(const void* from) { return load<std::uint32_t>(from) - Words{}; }
VOXMILL_INLINE Floats magnitude(Floats value) { return (Floats)((Words)value & 0x7FFFFFFFU); }

VOXMILL_INLINE Ints lane_numbers() {
  static constexpr std::int32_t kNumbers[kLanes] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return load<Ints>(kNumbers);
}

template <int Distance, typename Vector, int... Lane>
VOXMILL_INLINE Vector exchange(Vector value, std::integer_sequence<int, Lane...> /*lanes*/) {
  return __builtin_shufflevector(value, value, (Lane ^ Distance)...);
}

// Swaps the lanes that are `Distance` apart.
template <int Distance, typename Vector>
VOXMILL_INLINE Vector exchange(Vector value) {
  return exchange<Distance>(value, std::make_integer_sequence<int, kWidth>{});
}

// Leaves in each lane the join of its run of `Run` lanes.
template <int Run, typename Vector, typename Join>
VOXMILL_INLINE Vector fold(Vector value, Join join) {
  if constexpr (Run == 1) {
    return value;
  } else {
    return fold<Run / 2>(join(value, exchange<Run / 2>(value)), join);
  }
}

inline constexpr auto kAdd = [](auto a, auto b) { return a + b; };
inline constexpr auto kLarger = [](auto a, auto b) { return larger(a, b); };

// A loop's body gets one of these two, and is written once for whole vectors and for the tail.
struct Whole {
  VOXMILL_INLINE Floats read(const float* from) const { return load<Floats>(from); }
  VOXMILL_INLINE void write(float* to, Floats value) const { store(to, value); }
};

struct Tail {
  Index count;

  [[gnu::noinline]] Floats read(const float* from) const {
    Floats value{};
    std::memcpy(&value, from, count * sizeof(float));
    return value;
  }
  [[gnu::noinline]] void write(float* to, Floats value) const { std::memcpy(to, &value, count * sizeof(float)); }
  VOXMILL_INLINE Floats padded(Floats value, float filler) const {
    return lane_numbers() < static_cast<int>(count) ? value : splat(filler);
  }
};

template <typename Body>
VOXMILL_INLINE void for_each_vector(Index count, Body body) {
  Index at = 0;
  for (; at + kWidth <= count; at += kWidth) body(at, Whole{});
  if (at < count) body(at, Tail{count - at});
}

template <typename Join, typename Term>
VOXMILL_INLINE float reduce(Index count, float neutral, Join join, Term term) {
  Floats parts[kParts];
  VOXMILL_UNROLL
  for (Floats& part : parts) part = splat(neutral);
  Index at = 0;
  while (at + kLanes <= count) {
    VOXMILL_UNROLL
    for (Floats& part : parts) {
      part = join(part, term(at, Whole{}));
      at += kWidth;
    }
  }
  VOXMILL_UNROLL
  for (Floats& part : parts) {
    if (at >= count) break;
    const Tail tail{smaller<Index>(kWidth, count - at)};
    part = join(part, tail.padded(term(at, tail), neutral));
    at += kWidth;
  }
  VOXMILL_UNROLL
  for (int half = kParts / 2; half > 0; half /= 2) {
    VOXMILL_UNROLL
    for (int part = 0; part < half; ++part) parts[part] = join(parts[part], parts[part + half]);
  }
  return fold<kWidth>(parts[0], join)[0];
}

template <typename Term>
VOXMILL_INLINE float sum_of(Index count, Term term) {
  return reduce(count, 0, kAdd, term);
}

template <typename Term>
VOXMILL_INLINE float largest_of(Index count, Term term) {
  return reduce(count, -__builtin_inff(), kLarger, term);
}

// Calls body.template operator()<rows>(), for a count from 1 to Most that is known only at run time.
template <int Most = kTileRows, typename Body>
VOXMILL_INLINE void with_row_count(int rows, Body body) {
  if (rows == Most) {
    body.template operator()<Most>();
  } else if constexpr (Most > 1) {
    with_row_count<Most - 1>(rows, body);
  }
}

}  // namespace voxmill::kernels::VOXMILL_TARGET
