#pragma once

// What the tuned kernels and the reference loops both take, so that one test can hand the same operands to each.

#include "base/matrix.h"

namespace voxmill {

enum class Activation {
  none,
  relu,
  silu,
  gelu,  // the exact one, not its approximation by tanh
  log,
  // These join output j with output n + j of a matrix that has 2n.
  glu,        // the first times the sigmoid of the second
  power,      // the sum of their squares
  magnitude,  // its root
};

[[gnu::always_inline]] constexpr bool is_paired(Activation activation) {
  return activation == Activation::glu || activation == Activation::power || activation == Activation::magnitude;
}

// output = residual + scale * activation(product + bias). The bias and the residual may be absent.
struct Epilogue {
  const float* bias = nullptr;
  Activation activation = Activation::none;
  float scale = 1;
  ConstMatrix residual;
};

// One head of one sequence. With d = columns:
//   score(i, j) = ((query[i] + content_bias) . key[j] + (query[i] + position_bias) . position(j - i)) / sqrt(d)
// Without a position table there are no biases either, and the score is query[i] . key[j] / sqrt(d).
struct AttentionHead {
  ConstMatrix queries;
  ConstMatrix keys;
  ConstMatrix values;
  const float* content_bias = nullptr;
  const float* position_bias = nullptr;
  int centre = 0;  // the row of the position table that holds position(0)
};

// The index of a row's largest value, the first if several are equal, and its log-softmax.
struct Choice {
  int index = 0;
  float log_probability = 0;
};

}  // namespace voxmill
