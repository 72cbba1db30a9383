#pragma once

// The innermost loop of every float product.

#include "kernels/layout.h"
#include "kernels/simd/vectors.h"

namespace voxmill::kernels::VOXMILL_TARGET {

template <int Rows, int Panels>
[[gnu::noinline]] void float_tile(ConstMatrix input, const float* panels, Matrix output) {
  constexpr int kVectors = Panels * kParts;
  const Index depth = input.columns;
  Floats sums[Rows][kVectors] = {};
  for (Index k = 0; k < depth; ++k) {
    Floats weights[kVectors];
    VOXMILL_UNROLL
    for (Index v = 0; v < kVectors; ++v) {
      weights[v] = load<Floats>(panels + (v / kParts * depth + k) * kPanelOutputs + v % kParts * kWidth);
    }
    VOXMILL_UNROLL
    for (int row = 0; row < Rows; ++row) {
      const Floats value = splat(input[row][k]);
      VOXMILL_UNROLL
      for (int v = 0; v < kVectors; ++v) sums[row][v] = multiply_add(value, weights[v], sums[row][v]);
    }
  }
  VOXMILL_UNROLL
  for (int row = 0; row < Rows; ++row) {
    VOXMILL_UNROLL
    for (Index v = 0; v < kVectors; ++v) store(output[row] + v * kWidth, sums[row][v]);
  }
}

// At most kTileRows rows times whole panels: `output.columns` is a multiple of 16.
inline void multiply_floats(ConstMatrix input, const float* panels, Matrix output) {
  with_row_count(input.rows, [&]<int Rows>() {
    constexpr int kTileOutputs = kTilePanels * kPanelOutputs;
    const Index depth = input.columns;
    int done = 0;
    for (; done + kTileOutputs <= output.columns; done += kTileOutputs) {
      float_tile<Rows, kTilePanels>(input, panels + done * depth, output.column_range(done, kTileOutputs));
    }
    for (; done < output.columns; done += kPanelOutputs) {
      float_tile<Rows, 1>(input, panels + done * depth, output.column_range(done, kPanelOutputs));
    }
  });
}

}  // namespace voxmill::kernels::VOXMILL_TARGET
