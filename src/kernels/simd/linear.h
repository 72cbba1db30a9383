#pragma once

// Matrix products. A block of weights stays in the cache while all rows pass it, and each tile of results gets its
// epilogue before it leaves the first-level cache.

#include "kernels/kernels.h"
#include "kernels/simd/float_tile.h"
#include "kernels/simd/functions.h"
#include "kernels/simd/int16_product.h"
#include "kernels/simd/int8_tile.h"

namespace voxmill::kernels::VOXMILL_TARGET {

// Where a tile's results go.
struct TilePlace {
  int block;
  int first_row;
  int rows;
};

// `product(row, column)` gives a vector of the tile's products.
template <Activation Kind, typename Product>
VOXMILL_INLINE void finish_tile_as(Product product, const Epilogue& epilogue, Matrix output, TilePlace place) {
  constexpr int kColumns = is_paired(Kind) ? kBlockOutputs / 2 : kBlockOutputs;
  const int first = place.block * kColumns;
  const float* bias = epilogue.bias;
  const ConstMatrix residual = epilogue.residual;
  const Floats scale = splat(epilogue.scale);
  for_each_vector(smaller(kColumns, output.columns - first), [&](Index at, auto span) {
    const Index column = first + at;
    const Floats own_bias = bias != nullptr ? span.read(bias + column) : Floats{};
    const Floats partner_bias =
        bias != nullptr && is_paired(Kind) ? span.read(bias + output.columns + column) : Floats{};
    for (int row = 0; row < place.rows; ++row) {
      Floats value = product(row, at) + own_bias;
      if constexpr (Kind == Activation::relu) value = relu(value);
      if constexpr (Kind == Activation::silu) value = silu(value);
      if constexpr (Kind == Activation::gelu) value = gelu(value);
      if constexpr (Kind == Activation::log) value = logarithm(value);
      if constexpr (is_paired(Kind)) {
        const Floats partner = product(row, at + kColumns) + partner_bias;
        value = Kind == Activation::glu ? times_sigmoid(value, partner) : value * value + partner * partner;
      }
      if constexpr (Kind == Activation::magnitude) value = square_root(value);
      value *= scale;
      if (residual.data != nullptr) value += span.read(residual[place.first_row + row] + column);
      span.write(output[place.first_row + row] + column, value);
    }
  });
}

template <typename Product>
VOXMILL_INLINE void finish_tile(Product product, const Epilogue& epilogue, Matrix output, TilePlace place) {
  switch (epilogue.activation) {
    case Activation::none:
      return finish_tile_as<Activation::none>(product, epilogue, output, place);
    case Activation::relu:
      return finish_tile_as<Activation::relu>(product, epilogue, output, place);
    case Activation::silu:
      return finish_tile_as<Activation::silu>(product, epilogue, output, place);
    case Activation::gelu:
      return finish_tile_as<Activation::gelu>(product, epilogue, output, place);
    case Activation::log:
      return finish_tile_as<Activation::log>(product, epilogue, output, place);
    case Activation::glu:
      return finish_tile_as<Activation::glu>(product, epilogue, output, place);
    case Activation::power:
      return finish_tile_as<Activation::power>(product, epilogue, output, place);
    case Activation::magnitude:
      return finish_tile_as<Activation::magnitude>(product, epilogue, output, place);
  }
}

// The epilogue's lines arrive while the tile is multiplied.
VOXMILL_INLINE void prefetch_tile(const Epilogue& epilogue, Matrix output, TilePlace place) {
  const Index columns = is_paired(epilogue.activation) ? kBlockOutputs / 2 : kBlockOutputs;
  const Index end = smaller<Index>((place.block + 1) * columns, output.columns);
  for (int row = place.first_row; row < place.first_row + place.rows; ++row) {
    for (Index column = place.block * columns; column < end; column += kLanes) {
      __builtin_prefetch(output[row] + column, 1, 2);
      if (epilogue.residual.data != nullptr) __builtin_prefetch(epilogue.residual[row] + column, 0, 2);
    }
  }
}

inline void linear_float(ConstMatrix input, const float* panels, const Epilogue& epilogue, Matrix output,
                         BlockRange blocks) {
  alignas(64) float sums[kTileRows][kBlockOutputs];
  for (int block = blocks.first; block < blocks.end; ++block) {
    for (int first = 0; first < input.rows; first += kTileRows) {
      const TilePlace place{block, first, smaller(kTileRows, input.rows - first)};
      multiply_floats(input.row_range(first, place.rows), panels + Index{block} * kBlockOutputs * input.columns,
                      {sums[0], place.rows, kBlockOutputs, kBlockOutputs});
      finish_tile([&](int row, Index column) { return load<Floats>(sums[row] + column); }, epilogue, output, place);
    }
  }
}

#if defined(VOXMILL_HAS_INT16_DOT)
inline void linear_int16(ConstMatrix input, const float* panels, const Epilogue& epilogue, Matrix output,
                         float* scratch) {
  alignas(64) float sums[kTileRows][kBlockOutputs];
  const int blocks = block_count(is_paired(epilogue.activation) ? 2 * output.columns : output.columns);
  for (int first = 0; first < input.rows; first += kTileRows) {
    const int count = smaller(kTileRows, input.rows - first);
    const Int16Rows rows(input.row_range(first, count), scratch);
    for (int block = 0; block < blocks; ++block) {
      multiply_int16(rows, panels + int16_panel_floats(block * kBlockOutputs, input.columns),
                     {sums[0], count, kBlockOutputs, kBlockOutputs});
      finish_tile([&](int row, Index column) { return load<Floats>(sums[row] + column); }, epilogue, output,
                  {block, first, count});
    }
  }
}
#endif

// `sums` has rows of kBlockOutputs.
VOXMILL_INLINE void finish_int8_tile(const std::int32_t* sums, const float* row_scales, const float* scales,
                                     const Epilogue& epilogue, Matrix output, TilePlace place) {
  const auto product = [&](Index row, Index column) {
    const Floats sum = __builtin_convertvector(load<Ints>(sums + row * kBlockOutputs + column), Floats);
    return sum * row_scales[row] * load<Floats>(scales + column);
  };
  finish_tile(product, epilogue, output, place);
}

inline void linear_int8(QuantizedRows input, Int8Weights weights, const Epilogue& epilogue, Matrix output,
                        BlockRange blocks, const KernelVariant& variant) {
  constexpr int kTileOutputs = kTilePanels * kPanelOutputs;
  const Index depth = input.depth;
  const int tile_rows = smaller(kTileRows, variant.tile_rows);
  const Index row_tiles = larger(1, divide_up(input.rows, tile_rows));
  // A tile's step reads 4 * kTileOutputs bytes. Spread over all row tiles, a block's steps fetch one block.
  const Index prefetch_step = smaller<Index>(64, divide_up(Index{4} * kTileOutputs, row_tiles));
  alignas(64) std::int32_t sums[kTileRows * kBlockOutputs];

  for (int block = blocks.first; block < blocks.end; ++block) {
    const std::uint8_t* panels = weights.panels + block * depth * kBlockOutputs;
    const float* scales = weights.scales + Index{block} * kBlockOutputs;
    Prefetcher prefetcher{panels + variant.prefetch_blocks * depth * kBlockOutputs,
                          variant.prefetch_blocks > 0 ? prefetch_step : 0};
    for (int first = 0; first < input.rows; first += tile_rows) {
      const TilePlace place{block, first, smaller(tile_rows, input.rows - first)};
      const QuantizedRows rows = input.row_range(first, place.rows);
      prefetch_tile(epilogue, output, place);
      float row_scales[kTileRows];
      for (int row = 0; row < place.rows; ++row) row_scales[row] = load<float>(rows.scale(row));
      with_row_count(place.rows, [&]<int Rows>() {
        for (int column = 0; column < kBlockOutputs; column += kTileOutputs) {
          prefetcher = int8_tile<Rows>(rows, panels + column * depth, prefetcher, sums + column);
        }
      });
      finish_int8_tile(sums, row_scales, scales, epilogue, output, place);
    }
  }
}

}  // namespace voxmill::kernels::VOXMILL_TARGET
