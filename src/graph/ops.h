#pragma once

// The operations that a back end must supply. Every value is a matrix. Ops that look at neighbouring rows stay within
// each sequence of their input's row space.

#include <variant>
#include <vector>

#include "base/operands.h"

namespace voxmill {

// Some columns of one of a program's tensors. The default one is absent.
struct Value {
  int tensor = -1;
  int first_column = 0;
  int columns = 0;

  explicit operator bool() const { return tensor >= 0; }
  Value slice(int first, int count) const { return {tensor, first_column + first, count}; }
};

namespace op {

// Row t is the pre-emphasised samples centred on sample t * hop, with zeros outside the sequence.
struct Frame {
  Value samples;
  int hop;
  float preemphasis;
};

// residual + scale * activation(input x weight' + bias)
struct Linear {
  Value input, weight, bias, residual;
  Activation activation;
  float scale;
};

// Each column less its mean over the sequence, divided by its sample deviation plus epsilon.
struct Normalize {
  Value input;
  float epsilon;
};

// 3x3 convolutions of stride 2 over time and bins. The first spreads one channel over many and ends in ReLU. Each
// stage is a depthwise one, a pointwise product and ReLU. A row of the result is [bins][channels].
struct Subsample {
  struct Stage {
    Value taps, bias, pointwise, pointwise_bias;
  };
  Value input, taps, bias;  // taps are [9][channels]
  std::vector<Stage> stages;
};

struct LayerNorm {
  Value input, gain, bias;
  float epsilon;
};

// See AttentionHead. `positions` has, for each head in turn, an odd number of rows with position(0) in the middle.
struct RelativeAttention {
  Value queries, keys, values, content_bias, position_bias, positions;
  int heads;
};

// Centred on each row, then SiLU. `taps` has a row for each time step.
struct DepthwiseConv1d {
  Value input, taps, bias;
};

// Row i is row indices[i] of the table.
struct Gather {
  Value table, indices;
};

// Row i of the input replaces row indices[i] of the state. It has no result.
struct Store {
  Value input, state, indices;
};

// From the gates (input, forget, candidate, output) and the cell, the new hidden state and cell side by side.
struct LstmCell {
  Value gates, cell;
};

struct AddRelu {
  Value left, right;
};

// Two columns: the index of the row's largest logit, and its log-probability.
struct Select {
  Value logits;
};

}  // namespace op

using Op = std::variant<op::Frame, op::Linear, op::Normalize, op::Subsample, op::LayerNorm, op::RelativeAttention,
                        op::DepthwiseConv1d, op::Gather, op::Store, op::LstmCell, op::AddRelu, op::Select>;

// The length that is left after `times` convolutions of stride 2.
constexpr int halved(int length, int times = 1) { return (length + (1 << times) - 1) >> times; }

}  // namespace voxmill
