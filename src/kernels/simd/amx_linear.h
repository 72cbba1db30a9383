#pragma once

// The int8 product on Intel's tiles. A panel is already what TDPBSUD wants of its second operand: rows of 16 outputs,
// each with four bytes of depth. The sums are those of VNNI, exactly.

#include "kernels/simd/linear.h"

#if defined(VOXMILL_EMULATED)
#include "emulated_tiles.h"
#endif

namespace voxmill::kernels::VOXMILL_TARGET {

// Eight tiles of 16 rows of 64 bytes: 0 to 3 hold two by two sums, 4 and 5 activations, and 6 and 7 weights.
struct TileConfig {
  std::uint8_t palette = 1;
  std::uint8_t start_row = 0;
  std::uint8_t reserved[14] = {};
  std::uint16_t row_bytes[16] = {64, 64, 64, 64, 64, 64, 64, 64};
  std::uint8_t rows[16] = {16, 16, 16, 16, 16, 16, 16, 16};
};
alignas(64) inline constexpr TileConfig kTileConfig;

inline constexpr int kHalfRows = 16;
inline constexpr int kAmxRows = 2 * kHalfRows;

// GCC's tile intrinsics do not tell it what memory they read and write.
VOXMILL_INLINE void expose(const void* memory) { asm volatile("" : : "r"(memory) : "memory"); }

// 32 rows times two panels. `output` has rows of kBlockOutputs sums.
VOXMILL_INLINE void amx_tile(QuantizedRows input, const std::uint8_t* panels, Prefetcher& prefetcher,
                             std::int32_t* output) {
  constexpr Index kPanelStride = Index{4} * kPanelOutputs;
  constexpr Index kOutputStride = sizeof(std::int32_t) * kBlockOutputs;
  const Index stride = input.stride();
  const std::uint8_t* second_panel = panels + Index{input.depth} * kPanelOutputs;
  expose(output);
  _tile_zero(0);
  _tile_zero(1);
  _tile_zero(2);
  _tile_zero(3);
  for (Index k = 0; k < input.depth; k += kDepthUnit) {
    _tile_loadd(4, input.values(0) + k, stride);
    _tile_loadd(6, panels + k * kPanelOutputs, kPanelStride);
    _tile_dpbsud(0, 4, 6);
    _tile_loadd(7, second_panel + k * kPanelOutputs, kPanelStride);
    _tile_dpbsud(1, 4, 7);
    _tile_loadd(5, input.values(kHalfRows) + k, stride);
    _tile_dpbsud(2, 5, 6);
    _tile_dpbsud(3, 5, 7);
    VOXMILL_UNROLL
    for (int line = 0; line < 4; ++line) prefetcher.advance();
  }
  std::int32_t* lower = output + Index{kHalfRows} * kBlockOutputs;
  _tile_stored(0, output, kOutputStride);
  _tile_stored(1, output + kPanelOutputs, kOutputStride);
  _tile_stored(2, lower, kOutputStride);
  _tile_stored(3, lower + kPanelOutputs, kOutputStride);
  expose(output);
}

inline void linear_amx(QuantizedRows input, Int8Weights weights, const Epilogue& epilogue, Matrix output,
                       BlockRange blocks, const KernelVariant& variant) {
  if (input.rows < kAmxRows) return linear_int8(input, weights, epilogue, output, blocks, variant);
  const Index depth = input.depth;
  // A row tile prefetches depth / 8 times. Spread over all of them, that fetches one block.
  const Index prefetch_step = smaller<Index>(64, divide_up(8 * kBlockOutputs, divide_up(input.rows, kAmxRows)));
  alignas(64) std::int32_t sums[kAmxRows * kBlockOutputs];
  // Other code on this thread may have used the tiles in another shape.
  _tile_loadconfig(&kTileConfig);
  for (int block = blocks.first; block < blocks.end; ++block) {
    const std::uint8_t* panels = weights.panels + block * depth * kBlockOutputs;
    Prefetcher prefetcher{panels + variant.prefetch_blocks * depth * kBlockOutputs,
                          variant.prefetch_blocks > 0 ? prefetch_step : 0};
    for (int first = 0; first < input.rows; first += kAmxRows) {
      const TilePlace place{block, first, smaller(kAmxRows, input.rows - first)};
      // The last tile reaches back over rows that are done, and so never past the end.
      const int repeated = kAmxRows - place.rows;
      prefetch_tile(epilogue, output, place);
      for (int column = 0; column < kBlockOutputs; column += 2 * kPanelOutputs) {
        amx_tile(input.row_range(first - repeated, kAmxRows), panels + column * depth, prefetcher, sums + column);
      }
      const QuantizedRows rows = input.row_range(first, place.rows);
      std::int32_t* fresh = sums + Index{repeated} * kBlockOutputs;
      float row_scales[kAmxRows];
      for (int row = 0; row < place.rows; ++row) {
        row_scales[row] = load<float>(rows.scale(row));
        const auto offset = (Ints)splat_word(rows.offsets(row));
        VOXMILL_UNROLL
        for (Index at = Index{row} * kBlockOutputs; at < Index{row + 1} * kBlockOutputs; at += kWidth) {
          store(fresh + at, load<Ints>(fresh + at) + offset);
        }
      }
      finish_int8_tile(fresh, row_scales, weights.scales + Index{block} * kBlockOutputs, epilogue, output, place);
    }
  }
  // The kernel saves 8 kB more at every switch from a thread that holds tiles.
  _tile_release();
}

inline double repeat_amx(int turns) {
  _tile_loadconfig(&kTileConfig);
  for (int turn = 0; turn < turns; turn += 4) {
    _tile_dpbsud(0, 4, 6);
    _tile_dpbsud(1, 4, 7);
    _tile_dpbsud(2, 5, 6);
    _tile_dpbsud(3, 5, 7);
  }
  _tile_release();
  return 2.0 * kHalfRows * kPanelOutputs * kDepthUnit * round_up(turns, 4);
}

}  // namespace voxmill::kernels::VOXMILL_TARGET
