#pragma once

// The small steps of a transducer's search.

#include "kernels/kernels.h"
#include "kernels/simd/functions.h"

namespace voxmill::kernels::VOXMILL_TARGET {

inline void lstm_cell(ConstMatrix gates, ConstMatrix cell, Matrix output) {
  const Index size = cell.columns;
  for (int row = 0; row < cell.rows; ++row) {
    for_each_vector(size, [&](Index at, auto span) {
      const auto gate = [&](Index which) { return span.read(gates[row] + which * size + at); };
      const Floats next =
          times_sigmoid(span.read(cell[row] + at), gate(1)) + times_sigmoid(hyperbolic_tangent(gate(2)), gate(0));
      span.write(output[row] + at, times_sigmoid(hyperbolic_tangent(next), gate(3)));
      span.write(output[row] + size + at, next);
    });
  }
}

inline void add_relu(ConstMatrix left, ConstMatrix right, Matrix output) {
  for (int row = 0; row < output.rows; ++row) {
    for_each_vector(output.columns, [&](Index at, auto span) {
      span.write(output[row] + at, relu(span.read(left[row] + at) + span.read(right[row] + at)));
    });
  }
}

inline Choice select(const float* logits, int count) {
  const float top = largest_of(count, [&](Index at, auto span) { return span.read(logits + at); });
  const float total = sum_of(count, [&](Index at, auto span) {
    const Floats below = span.read(logits + at) - top;
    // The zero lets a NaN or an infinity show in the result.
    return exponential(below) + below * 0;
  });
  int index = 0;
  while (index + 1 < count && logits[index] != top) ++index;
  return {index, -logarithm(splat(total))[0] + total * 0};
}

}  // namespace voxmill::kernels::VOXMILL_TARGET
