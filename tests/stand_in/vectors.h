// What the two kinds of matrix product share.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#include <cstddef>

namespace stand_in {

using EightFloats [[gnu::vector_size(32), gnu::aligned(4)]] = float;

inline size_t size_of(Element element) { return element == Element::kFloat ? 4 : 2; }

// Reads `count` elements, beginning with number `first`.
inline void widen(float* __restrict to, const void* __restrict from, size_t first, size_t count, Element element) {
  if (element == Element::kFloat) {
    for (size_t i = 0; i < count; ++i) to[i] = static_cast<const float*>(from)[first + i];
    return;
  }
  const unsigned short* bits = static_cast<const unsigned short*>(from) + first;
  if (element == Element::kHalf) {
    for (size_t i = 0; i < count; ++i) to[i] = __half2float({bits[i]});
  } else {
    for (size_t i = 0; i < count; ++i) to[i] = __bfloat162float({bits[i]});
  }
}

#ifdef __x86_64__
template <class Body>
[[gnu::target("avx2,fma"), gnu::flatten]] void with_avx2(const Body& body) {
  body();
}
#endif

// Runs `body`, compiled for wide vectors if the processor has them.
template <class Body>
void vectorised(const Body& body) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return with_avx2(body);
#endif
  body();
}

}  // namespace stand_in
