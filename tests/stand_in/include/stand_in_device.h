// The words of CUDA C++ that kernels use, for a host compiler.
#pragma once

#include <math.h>

#include <bit>
#include <concepts>
#include <cstdint>

struct uint3 {
  unsigned x, y, z;
};

struct dim3 {
  constexpr dim3(unsigned along_x = 1, unsigned along_y = 1, unsigned along_z = 1)
      : x(along_x), y(along_y), z(along_z) {}
  unsigned x, y, z;
};

[[gnu::tls_model("initial-exec")]] extern __thread uint3 threadIdx, blockIdx;
[[gnu::tls_model("initial-exec")]] extern __thread dim3 blockDim, gridDim;

namespace stand_in {

// `line` tells one call from another: threads that wait for each other must do so at the same one.
void meet_block(int line);
void meet_warp(unsigned mask);
uint64_t swap_in_warp(unsigned mask, uint64_t value, int lane_mask);

// Goes through a power of two like the hardware, and so loses as much for large arguments.
inline float fast_exp(float x) { return exp2f(x * 1.44269504F); }

}  // namespace stand_in

// NOLINTBEGIN(bugprone-reserved-identifier)
#define __global__
#define __device__
#define __host__
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(...)
// A host thread runs one block at a time.
#define __shared__ static thread_local
// A macro, because glibc declares a function of this name.
#define __expf ::stand_in::fast_exp

inline void __syncthreads(int line = __builtin_LINE()) { stand_in::meet_block(line); }
inline void __syncwarp(unsigned mask = 0xFFFFFFFFU) { stand_in::meet_warp(mask); }

inline unsigned __float_as_uint(float x) { return std::bit_cast<unsigned>(x); }
inline int __float_as_int(float x) { return std::bit_cast<int>(x); }
inline float __uint_as_float(unsigned x) { return std::bit_cast<float>(x); }
inline float __int_as_float(int x) { return std::bit_cast<float>(x); }

template <std::integral T>
T __shfl_xor_sync(unsigned mask, T value, int lane_mask) {
  return static_cast<T>(stand_in::swap_in_warp(mask, static_cast<uint64_t>(value), lane_mask));
}

inline float __shfl_xor_sync(unsigned mask, float value, int lane_mask) {
  return __uint_as_float(__shfl_xor_sync(mask, __float_as_uint(value), lane_mask));
}
// NOLINTEND(bugprone-reserved-identifier)

inline float rsqrtf(float x) { return 1.0F / sqrtf(x); }

template <std::integral T>
T min(T a, T b) {
  return b < a ? b : a;
}

template <std::integral T>
T max(T a, T b) {
  return a < b ? b : a;
}
