// bfloat16. It converts to nothing by itself, so every rounding in a kernel is written out.
#pragma once

#include "cuda_runtime.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
struct __nv_bfloat16 {
  unsigned short stand_in_bits;
};

inline unsigned short __bfloat16_as_ushort(__nv_bfloat16 x) { return x.stand_in_bits; }
inline __nv_bfloat16 __ushort_as_bfloat16(unsigned short bits) { return {bits}; }
inline float __bfloat162float(__nv_bfloat16 x) { return __uint_as_float(unsigned{x.stand_in_bits} << 16); }

inline __nv_bfloat16 __float2bfloat16(float x) {
  if (x != x) return {0x7FFF};
  const unsigned bits = __float_as_uint(x);
  const unsigned kept = bits >> 16;
  const unsigned lost = bits & 0xFFFF;
  return {static_cast<unsigned short>(kept + (lost + (kept & 1) > 0x8000 ? 1 : 0))};
}
// NOLINTEND(bugprone-reserved-identifier)
