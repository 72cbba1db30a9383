// IEEE half precision. It converts to nothing by itself, so every rounding in a kernel is written out.
#pragma once

#include "cuda_runtime.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
struct __half {
  unsigned short stand_in_bits;
};

inline unsigned short __half_as_ushort(__half x) { return x.stand_in_bits; }
inline __half __ushort_as_half(unsigned short bits) { return {bits}; }

inline float __half2float(__half x) {
  const int size = x.stand_in_bits & 0x7FFF;
  const int subnormal = __float_as_int(static_cast<float>(size) * 0x1p-24F);
  const int normal = (size << 13) + ((size >= 0x7C00 ? 224 : 112) << 23);
  const unsigned sign = (x.stand_in_bits & 0x8000U) << 16;
  return __uint_as_float(sign | static_cast<unsigned>(size < 0x400 ? subnormal : normal));
}

inline __half __float2half(float x) {
  if (x != x) return {0x7FFF};
  const float size = fabsf(x);
  unsigned bits = 0x7C00;
  if (size < 0x1p-14F) {
    // Floats just above a half are as far apart as subnormal halves, so the addition rounds.
    bits = __float_as_uint(size + 0.5F) - __float_as_uint(0.5F);
  } else if (size < 65520.0F) {
    const unsigned wide = __float_as_uint(size) - (112U << 23);
    bits = (wide + 0xFFF + (wide >> 13 & 1)) >> 13;
  }
  return {static_cast<unsigned short>(bits | (__float_as_uint(x) >> 16 & 0x8000))};
}
// NOLINTEND(bugprone-reserved-identifier)
