#pragma once

// All that differs between instruction sets: the vector width, the tile that fills the registers, and three or four
// instructions that the compiler's vector types cannot express.

#include <cstddef>
#include <cstdint>

// AMX changes the int8 product alone.
#if defined(VOXMILL_AMX)
#define VOXMILL_AVX512_VNNI
#endif

#if defined(VOXMILL_EMULATED)
#define SIMDE_ENABLE_NATIVE_ALIASES
#if defined(VOXMILL_NEON_DOT)
#include <simde/arm/neon/dot.h>
#include <simde/arm/neon/fma.h>
#else
#if defined(__clang__) && defined(__SSE2__)
// SIMDe 0.7 declares this name, which a recent clang has taken.
#include <emmintrin.h>
#define __m128bh unused_m128bh  // NOLINT(bugprone-reserved-identifier)
#endif
#include <simde/x86/avx512/dpbusd.h>
#include <simde/x86/avx512/dpwssd.h>
#include <simde/x86/avx512/fmadd.h>
#include <simde/x86/avx512/madd.h>
#include <simde/x86/avx512/maddubs.h>
#include <simde/x86/fma.h>
// SIMDe 0.7 gives this alias the wrong arguments.
#undef _mm512_madd_epi16
#define _mm512_madd_epi16 simde_mm512_madd_epi16  // NOLINT(bugprone-reserved-identifier)
#endif
#elif defined(VOXMILL_NEON_DOT)
#include <arm_neon.h>
#elif !defined(VOXMILL_PORTABLE)
#include <immintrin.h>
#endif

#define VOXMILL_INLINE [[gnu::always_inline]] inline
#define VOXMILL_UNROLL _Pragma("GCC unroll 16")

namespace voxmill::kernels::VOXMILL_TARGET {

#if defined(VOXMILL_AVX512) || defined(VOXMILL_AVX512_VNNI)
inline constexpr int kWidth = 16;
inline constexpr int kTileRows = 6;
inline constexpr int kTilePanels = 4;
#elif defined(VOXMILL_AVX2)
inline constexpr int kWidth = 8;
inline constexpr int kTileRows = 6;
inline constexpr int kTilePanels = 1;
#elif defined(VOXMILL_NEON_DOT)
inline constexpr int kWidth = 4;
inline constexpr int kTileRows = 6;
inline constexpr int kTilePanels = 1;
#else
inline constexpr int kWidth = 4;
inline constexpr int kTileRows = 3;
inline constexpr int kTilePanels = 1;
#endif

using Floats [[gnu::vector_size(4 * kWidth)]] = float;
using Ints [[gnu::vector_size(4 * kWidth)]] = std::int32_t;
using Words [[gnu::vector_size(4 * kWidth)]] = std::uint32_t;
using Halves [[gnu::vector_size(4 * kWidth)]] = std::uint16_t;

// multiply_add(a, b, c) is a * b + c.
// add_dots adds to each lane the four products of its unsigned weights and signed activations.
// add_int16_dots does the same for two products of signed halves.
// Without those, multiply_pairs gives the products summed in twos, and widen_pairs adds a lane's two signed halves.

#if defined(VOXMILL_AVX512_VNNI)

#define VOXMILL_HAS_DOT
VOXMILL_INLINE Floats multiply_add(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
VOXMILL_INLINE Ints add_dots(Ints sums, Words weights, Words activations) {
  return (Ints)_mm512_dpbusd_epi32((__m512i)sums, (__m512i)weights, (__m512i)activations);
}

#define VOXMILL_HAS_INT16_DOT
// Zeros stand for what lies past `count`, which is not read.
VOXMILL_INLINE Floats load_first(const float* from, std::ptrdiff_t count) {
#if defined(VOXMILL_EMULATED)
  Floats value{};
  __builtin_memcpy(&value, from, sizeof(float) * (count < kWidth ? count : kWidth));
  return value;
#else
  return _mm512_maskz_loadu_ps(count < kWidth ? (1U << count) - 1 : 0xFFFFU, from);
#endif
}
VOXMILL_INLINE Ints add_int16_dots(Ints sums, Words left, Words right) {
  return (Ints)_mm512_dpwssd_epi32((__m512i)sums, (__m512i)left, (__m512i)right);
}

#elif defined(VOXMILL_AVX512)

VOXMILL_INLINE Floats multiply_add(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
VOXMILL_INLINE Halves multiply_pairs(Words weights, Words activations) {
  return (Halves)_mm512_maddubs_epi16((__m512i)weights, (__m512i)activations);
}
VOXMILL_INLINE Ints widen_pairs(Halves pairs) {
  return (Ints)_mm512_madd_epi16((__m512i)pairs, (__m512i)(Halves{} + 1));
}

#elif defined(VOXMILL_AVX2)

VOXMILL_INLINE Floats multiply_add(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
VOXMILL_INLINE Halves multiply_pairs(Words weights, Words activations) {
  return (Halves)_mm256_maddubs_epi16((__m256i)weights, (__m256i)activations);
}
VOXMILL_INLINE Ints widen_pairs(Halves pairs) {
  return (Ints)_mm256_madd_epi16((__m256i)pairs, (__m256i)(Halves{} + 1));
}

#elif defined(VOXMILL_NEON_DOT)

#define VOXMILL_HAS_DOT
VOXMILL_INLINE Floats multiply_add(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }
// Both factors must be signed, so the weights lose their 128 here and the row's offset comes out as zero.
VOXMILL_INLINE Ints add_dots(Ints sums, Words weights, Words activations) {
  return (Ints)vdotq_s32((int32x4_t)sums, (int8x16_t)(weights ^ 0x80808080U), (int8x16_t)activations);
}

#else

VOXMILL_INLINE Floats multiply_add(Floats a, Floats b, Floats c) { return a * b + c; }
VOXMILL_INLINE Halves multiply_pairs(Words weights, Words activations) {
  using SignedHalves [[gnu::vector_size(4 * kWidth)]] = std::int16_t;
  const auto low = (Halves)((SignedHalves)((Halves)activations << 8) >> 8);
  const auto high = (Halves)((SignedHalves)activations >> 8);
  return ((Halves)weights & 0xFF) * low + ((Halves)weights >> 8) * high;
}
VOXMILL_INLINE Ints widen_pairs(Halves pairs) { return ((Ints)((Words)pairs << 16) >> 16) + ((Ints)pairs >> 16); }

#endif

// Makes the compiler compute a value where it is written. It would regroup an unrolled sum, and run out of registers.
template <typename Vector>
VOXMILL_INLINE Vector in_order(Vector value) {
#if defined(__x86_64__) && !defined(VOXMILL_EMULATED)
  asm volatile("" : "+v"(value));
#endif
  return value;
}

// Hides how a pointer was made. The compiler would keep an offset on the stack for each address in an unrolled loop.
template <typename T>
VOXMILL_INLINE const T* in_register(const T* pointer) {
  asm("" : "+r"(pointer));
  return pointer;
}

}  // namespace voxmill::kernels::VOXMILL_TARGET
