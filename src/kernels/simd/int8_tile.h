#pragma once

// The innermost loop of the int8 product, in two forms that give the same exact sums.

#include "kernels/layout.h"
#include "kernels/simd/vectors.h"

namespace voxmill::kernels::VOXMILL_TARGET {

inline constexpr int kTileVectors = kTilePanels * kParts;
inline constexpr Index kVectorBytes = sizeof(Words);
inline constexpr Index kGroupBytes = Index{4} * kGroupWords;

// Draws the next block of weights into the cache a little at each step, so that memory and arithmetic overlap.
struct Prefetcher {
  const std::uint8_t* next;
  Index step;

  VOXMILL_INLINE void advance() {
    __builtin_prefetch(next, 0, 2);
    next += step;
  }
};

VOXMILL_INLINE void load_weights(const std::uint8_t* const (&starts)[kTilePanels], Index k,
                                 Words (&weights)[kTileVectors]) {
  VOXMILL_UNROLL
  for (Index v = 0; v < kTileVectors; ++v) {
    weights[v] = load<Words>(starts[v / kParts] + k * kPanelOutputs + v % kParts * kVectorBytes);
  }
}

VOXMILL_INLINE Words zero_weights() { return 0x80808080U - Words{}; }

#if defined(VOXMILL_HAS_DOT)

inline void write_offsets(const std::int8_t* values, Index depth, std::int8_t* offsets) {
  Ints sums{};
  for (Index k = 0; k < depth; k += kVectorBytes) sums += add_dots(Ints{}, zero_weights(), load<Words>(values + k));
  store<std::int32_t>(offsets, -fold<kWidth>(sums, kAdd)[0]);
}

// `output` has rows of kBlockOutputs sums. Returns where prefetching has come to.
template <int Rows>
[[gnu::noinline]] Prefetcher int8_tile(QuantizedRows input, const std::uint8_t* panels, Prefetcher prefetcher,
                                       std::int32_t* output) {
  Ints sums[Rows][kTileVectors];
  VOXMILL_UNROLL
  for (int row = 0; row < Rows; ++row) {
    VOXMILL_UNROLL
    for (Ints& sum : sums[row]) sum = (Ints)splat_word(input.offsets(row));
  }
  const std::uint8_t* starts[kTilePanels];
  VOXMILL_UNROLL
  for (Index p = 0; p < kTilePanels; ++p) starts[p] = panels + p * input.depth * kPanelOutputs;
  Index k = 0;
  do {
    Words weights[kTileVectors];
    load_weights(starts, k, weights);
    prefetcher.advance();
    VOXMILL_UNROLL
    for (int row = 0; row < Rows; ++row) {
      const Words activations = splat_word(input.values(row) + k);
      VOXMILL_UNROLL
      for (int v = 0; v < kTileVectors; ++v) sums[row][v] = add_dots(sums[row][v], weights[v], activations);
    }
    k += 4;
  } while (k < input.depth);
  VOXMILL_UNROLL
  for (Index row = 0; row < Rows; ++row) {
    VOXMILL_UNROLL
    for (Index v = 0; v < kTileVectors; ++v) store(output + row * kBlockOutputs + v * kWidth, sums[row][v]);
  }
  return prefetcher;
}

#else

inline void write_offsets(const std::int8_t* values, Index depth, std::int8_t* offsets) {
  constexpr int kRun = kWidth < kGroupWords ? kWidth : kGroupWords;
  const auto add_halves = [](Words a, Words b) { return (Words)((Halves)a + (Halves)b); };
  for (Index k = 0; k < depth; k += larger(kVectorBytes, kGroupBytes)) {
    Halves pairs{};
    VOXMILL_UNROLL
    for (Index part = 0; part < kGroupWords / kRun; ++part) {
      pairs -= multiply_pairs(zero_weights(), load<Words>(values + k + part * kVectorBytes));
    }
    const Words groups = fold<kRun>((Words)pairs, add_halves);
    VOXMILL_UNROLL
    for (Index lane = 0; lane < kWidth; lane += kRun) {
      store<std::uint32_t>(offsets + (k + 4 * lane) / kGroupWords, groups[lane]);
    }
  }
}

// A group's sum may wrap on its way, but it ends within 16 bits: see RoundingLimits.
template <int Rows>
VOXMILL_INLINE void sum_group(QuantizedRows input, const std::uint8_t* panels, Index group, Prefetcher& prefetcher,
                              Halves (&sums)[Rows][kTileVectors]) {
  VOXMILL_UNROLL
  for (int row = 0; row < Rows; ++row) {
    VOXMILL_UNROLL
    for (Halves& sum : sums[row]) sum = (Halves)splat_word(input.offsets(row) + group / kGroupWords);
  }
  const std::uint8_t* starts[kTilePanels] = {panels + group * kPanelOutputs};
  VOXMILL_UNROLL
  for (int panel = 1; panel < kTilePanels; ++panel) {
    starts[panel] = in_register(starts[panel - 1] + Index{input.depth} * kPanelOutputs);
  }
  VOXMILL_UNROLL
  for (Index step = 0; step < kGroupBytes; step += 4) {
    Words weights[kTileVectors];
    load_weights(starts, step, weights);
    // GCC would load these as bytes, which with AVX-512 takes an arithmetic slot too.
    if constexpr (kWidth == 16) {
      VOXMILL_UNROLL
      for (Words& weight : weights) weight = in_order(weight);
    }
    prefetcher.advance();
    VOXMILL_UNROLL
    for (int row = 0; row < Rows; ++row) {
      const Words activations = splat_word(input.values(row) + group + step);
      Halves pairs[kTileVectors];
      VOXMILL_UNROLL
      for (int v = 0; v < kTileVectors; ++v) pairs[v] = in_order(multiply_pairs(weights[v], activations));
      VOXMILL_UNROLL
      for (int v = 0; v < kTileVectors; ++v) sums[row][v] = in_order(sums[row][v] + pairs[v]);
    }
  }
}

template <int Rows>
[[gnu::noinline]] Prefetcher int8_tile(QuantizedRows input, const std::uint8_t* panels, Prefetcher prefetcher,
                                       std::int32_t* output) {
  for (Index row = 0; row < Rows; ++row) std::memset(output + row * kBlockOutputs, 0, kTileVectors * kVectorBytes);
  for (Index group = 0; group < input.depth; group += kGroupBytes) {
    Halves sums[Rows][kTileVectors];
    sum_group(input, panels, group, prefetcher, sums);
    // No registers are left for the totals. Without this, GCC keeps a second copy of each on the stack.
    asm volatile("" ::: "memory");
    VOXMILL_UNROLL
    for (Index row = 0; row < Rows; ++row) {
      VOXMILL_UNROLL
      for (Index v = 0; v < kTileVectors; ++v) {
        std::int32_t* total = output + row * kBlockOutputs + v * kWidth;
        store(total, load<Ints>(total) + widen_pairs(sums[row][v]));
      }
    }
  }
  return prefetcher;
}

#endif

}  // namespace voxmill::kernels::VOXMILL_TARGET
