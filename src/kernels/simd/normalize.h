#pragma once

#include "kernels/kernels.h"
#include "kernels/simd/functions.h"
#include "kernels/simd/vectors.h"

namespace voxmill::kernels::VOXMILL_TARGET {

inline void layer_norm(ConstMatrix input, const float* gain, const float* bias, float epsilon, Matrix output) {
  const auto count = static_cast<float>(input.columns);
  for (int row = 0; row < input.rows; ++row) {
    const float* from = input[row];
    float* to = output[row];
    const float mean = sum_of(input.columns, [&](Index at, auto span) { return span.read(from + at); }) / count;
    const float squares = sum_of(input.columns, [&](Index at, auto span) {
      // Each step here waits for the last, which leaves time to fetch what comes next.
      __builtin_prefetch(from + input.stride + at);
      __builtin_prefetch(to + at, 1);
      const Floats centred = span.read(from + at) - mean;
      return centred * centred;
    });
    const float factor = 1 / __builtin_sqrtf(squares / count + epsilon);
    for_each_vector(input.columns, [&](Index at, auto span) {
      span.write(to + at,
                 multiply_add((span.read(from + at) - mean) * factor, span.read(gain + at), span.read(bias + at)));
    });
  }
}

inline void batch_norm_relu(const ConstMatrix* parts, int count, const float* gain, const float* bias, Matrix output) {
  constexpr int kRows = 8;  // they share each load of the gain and the bias
  for (int first = 0; first < output.rows; first += kRows) {
    const int end = smaller(first + kRows, output.rows);
    Index column = 0;
    for (int number = 0; number < count; ++number) {
      const ConstMatrix part = parts[number];
      for_each_vector(part.columns, [&](Index at, auto span) {
        const Floats factor = span.read(gain + column + at);
        const Floats shift = span.read(bias + column + at);
        for (int row = first; row < end; ++row)
          span.write(output[row] + column + at, relu(multiply_add(span.read(part[row] + at), factor, shift)));
      });
      column += part.columns;
    }
  }
}

inline void normalize_columns(ConstMatrix input, float epsilon, Matrix output) {
  if (input.rows == 0) return;
  for_each_vector(input.columns, [&](Index at, auto span) {
    // Measuring from the first row keeps a constant column exactly zero, where epsilon would magnify rounding.
    const Floats origin = span.read(input[0] + at);
    const auto value = [&](int row) { return span.read(input[row] + at) - origin; };
    Floats mean{};
    for (int row = 0; row < input.rows; ++row) mean += value(row);
    mean /= static_cast<float>(input.rows);
    Floats deviation{};
    for (int row = 0; row < input.rows; ++row) deviation += (value(row) - mean) * (value(row) - mean);
    deviation /= static_cast<float>(larger(1, input.rows - 1));
    deviation = square_root(deviation) + epsilon;
    for (int row = 0; row < input.rows; ++row) span.write(output[row] + at, (value(row) - mean) / deviation);
  });
}

}  // namespace voxmill::kernels::VOXMILL_TARGET
