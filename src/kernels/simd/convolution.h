#pragma once

// Direct convolutions. Channels lie side by side, so each tap is one multiply-add across a vector of channels.

#include "kernels/kernels.h"
#include "kernels/simd/functions.h"

namespace voxmill::kernels::VOXMILL_TARGET {

// A tile of rows slides along the taps in registers, so that each value is loaded once for all of them.
inline void depthwise_conv1d(ConstMatrix sequence, ConstMatrix taps, const float* bias, int first, Matrix output) {
  constexpr int kRows = kWidth == 16 ? 8 : 5;
  for (int done = 0; done < output.rows; done += kRows) {
    const int start = first + done - taps.rows / 2;
    for_each_vector(output.columns, [&](Index at, auto span) {
      const auto input_at = [&](int step) {
        const int row = start + step;
        return row >= 0 && row < sequence.rows ? span.read(sequence[row] + at) : Floats{};
      };
      Floats sums[kRows];
      Floats window[kRows];
      VOXMILL_UNROLL
      for (int row = 0; row < kRows; ++row) {
        sums[row] = span.read(bias + at);
        window[row] = row > 0 ? input_at(row - 1) : Floats{};
      }
      for (int tap = 0; tap < taps.rows; ++tap) {
        const Floats weight = span.read(taps[tap] + at);
        VOXMILL_UNROLL
        for (int row = 0; row < kRows; ++row) {
          window[row] = row + 1 < kRows ? window[(row + 1) % kRows] : input_at(tap + row);
          sums[row] = multiply_add(window[row], weight, sums[row]);
        }
      }
      VOXMILL_UNROLL
      for (int row = 0; row < kRows; ++row) {
        if (done + row < output.rows) span.write(output[done + row] + at, silu(sums[row]));
      }
    });
  }
}

template <bool Spreading>
void conv2d(const Conv2dRows& input, Matrix output) {
  const Index channels = output.columns;
  const float* const rows[3] = {input.rows[0], input.rows[1], input.rows[2]};
  for_each_vector(channels, [&](Index at, auto span) {
    Floats taps[9];
    VOXMILL_UNROLL
    for (int tap = 0; tap < 9; ++tap) taps[tap] = span.read(input.taps + tap * channels + at);
    const Floats bias = span.read(input.bias + at);
    for (int bin = 0; bin < output.rows; ++bin) {
      Floats sum = bias;
      VOXMILL_UNROLL
      for (int tap = 0; tap < 9; ++tap) {
        const float* row = rows[tap / 3];
        const Index source = Index{2} * bin + tap % 3;
        sum = multiply_add(Spreading ? splat(row[source]) : span.read(row + source * channels + at), taps[tap], sum);
      }
      span.write(output[bin] + at, Spreading ? relu(sum) : sum);
    }
  });
}

}  // namespace voxmill::kernels::VOXMILL_TARGET
