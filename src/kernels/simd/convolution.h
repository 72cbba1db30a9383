#pragma once

// Direct convolutions. Channels lie side by side, so each tap is one multiply-add across a vector of channels.

#include "kernels/kernels.h"
#include "kernels/simd/functions.h"

namespace voxmill::kernels::VOXMILL_TARGET {

inline void depthwise_conv1d(ConstMatrix sequence, ConstMatrix taps, const float* bias, int first, Matrix output) {
  for (int row = 0; row < output.rows; ++row) {
    const int start = first + row - taps.rows / 2;
    const int first_tap = larger(0, -start);
    const int end_tap = smaller(taps.rows, sequence.rows - start);
    // Two passes keep each chain of dependent instructions short, so that neighbouring vectors overlap.
    for_each_vector(output.columns, [&](Index at, auto span) {
      Floats sum = span.read(bias + at);
      for (int tap = first_tap; tap < end_tap; ++tap) {
        sum = multiply_add(span.read(sequence[start + tap] + at), span.read(taps[tap] + at), sum);
      }
      span.write(output[row] + at, sum);
    });
    for_each_vector(output.columns,
                    [&](Index at, auto span) { span.write(output[row] + at, silu(span.read(output[row] + at))); });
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
