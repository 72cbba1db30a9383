#pragma once

// Products in 16-bit integers, which VNNI does twice as fast as floats. Each side's rows are scaled to one norm, so by
// Cauchy-Schwarz no sum leaves 32 bits. The error is some 70 dB below the result, and 30 dB below that of int8.

#include "kernels/kernels.h"
#include "kernels/simd/functions.h"

#if defined(VOXMILL_HAS_INT16_DOT)

namespace voxmill::kernels::VOXMILL_TARGET {

static_assert(kWidth == kPanelOutputs);

VOXMILL_INLINE Floats int16_scale(Floats squared_norm) {
  constexpr float kNorm = 32000;
  return square_root(squared_norm + 1e-30F) * (1 / kNorm);
}

VOXMILL_INLINE Words rounded(Floats value, Floats factor) {
  return (Words)multiply_add(value, factor, splat(kRounder));
}

inline void narrow_panels(const float* panels, int outputs, int depth, float* narrow) {
  for (int done = 0; done < outputs; done += kPanelOutputs, panels += Index{depth} * kWidth) {
    const auto at = [&](Index k) { return k < depth ? load<Floats>(panels + k * kWidth) : Floats{}; };
    Floats squares[4] = {};
    for (Index k = 0; k < depth; k += 4) {
      VOXMILL_UNROLL
      for (Index part = 0; part < 4; ++part) squares[part] = multiply_add(at(k + part), at(k + part), squares[part]);
    }
    const Floats scale = int16_scale(squares[0] + squares[1] + squares[2] + squares[3]);
    const Floats factor = 1 / scale;
    for (Index k = 0; k < depth; k += 2, narrow += kWidth) {
      store(narrow, (rounded(at(k), factor) & 0xFFFFU) | rounded(at(k + 1), factor) << 16);
    }
    store(narrow, scale);
    narrow += kWidth;
  }
}

// At most kTileRows rows, in int16.
struct Int16Rows {
  // `scratch` has room for as many floats as `input`, with its rows in whole vectors.
  VOXMILL_INLINE Int16Rows(ConstMatrix input, float* scratch)
      : values{scratch, input.rows, divide_up(input.columns, 2), round_up(input.columns, kWidth) / 2} {
    using Shorts [[gnu::vector_size(2 * kWidth)]] = std::uint16_t;
    const auto read = [&](int row, Index at) { return load_first(input[row] + at, input.columns - at); };
    Floats squared_norms{};
    for (int row = 0; row < input.rows; ++row) {
      Floats squares{};
      for (Index at = 0; at < input.columns; at += kWidth)
        squares = multiply_add(read(row, at), read(row, at), squares);
      squared_norms = lane_numbers() == row ? fold<kWidth>(squares, kAdd) : squared_norms;
    }
    const Floats all_scales = int16_scale(squared_norms);
    float factors[kWidth];
    store(scales, all_scales);
    store(factors, 1 / all_scales);
    for (int row = 0; row < input.rows; ++row) {
      for (Index at = 0; at < input.columns; at += kWidth) {
        store(values[row] + at / 2, __builtin_convertvector(rounded(read(row, at), splat(factors[row])), Shorts));
      }
    }
  }

  Matrix values;  // each holds a pair
  float scales[kWidth];
};

template <int Rows, int Panels>
[[gnu::noinline]] void int16_tile(const Int16Rows& input, const float* panels, Matrix output) {
  const ConstMatrix values = input.values;
  const Index panel_size = (values.columns + Index{1}) * kWidth;
  Ints sums[Rows][Panels] = {};
  Index k = 0;
  do {
    Words weights[Panels];
    VOXMILL_UNROLL
    for (Index p = 0; p < Panels; ++p) weights[p] = load<Words>(panels + p * panel_size + k * kWidth);
    VOXMILL_UNROLL
    for (int row = 0; row < Rows; ++row) {
      const Words pair = splat_word(values[row] + k);
      VOXMILL_UNROLL
      for (int p = 0; p < Panels; ++p) sums[row][p] = in_order(add_int16_dots(sums[row][p], weights[p], pair));
    }
  } while (++k < values.columns);
  VOXMILL_UNROLL
  for (Index p = 0; p < Panels; ++p) {
    const auto scales = load<Floats>(panels + (p + 1) * panel_size - kWidth);
    VOXMILL_UNROLL
    for (int row = 0; row < Rows; ++row) {
      store(output[row] + p * kWidth, __builtin_convertvector(sums[row][p], Floats) * scales * input.scales[row]);
    }
  }
}

// Times whole panels: `output.columns` is a multiple of 16.
inline void multiply_int16(const Int16Rows& input, const float* panels, Matrix output) {
  with_row_count(input.values.rows, [&]<int Rows>() {
    constexpr int kTileOutputs = kTilePanels * kPanelOutputs;
    const Index output_size = input.values.columns + 1;
    int done = 0;
    for (; done + kTileOutputs <= output.columns; done += kTileOutputs) {
      int16_tile<Rows, kTilePanels>(input, panels + done * output_size, output.column_range(done, kTileOutputs));
    }
    for (; done < output.columns; done += kPanelOutputs) {
      int16_tile<Rows, 1>(input, panels + done * output_size, output.column_range(done, kPanelOutputs));
    }
  });
}

}  // namespace voxmill::kernels::VOXMILL_TARGET

#endif
