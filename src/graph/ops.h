#pragma once

// The operations that a back end must supply. Every value is a matrix. Ops that look at neighbouring rows stay within
// each sequence of their input's row space.

#include <array>
#include <concepts>
#include <string_view>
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

struct Framing {
  int size = 0;
  int hop = 1;
  float preemphasis = 0;
  bool mirrors = false;  // beyond the sequence's ends lie its own rows in reverse, not zeros
};

// Row t is `size` rows side by side, centred on row t * hop. Each is less `preemphasis` times the row before it.
// A product after it makes a Fourier transform or a convolution.
struct Frame {
  Value input;
  Framing framing;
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

// Raises each value to the sequence's floor, and adds `shift`. The floor is `depth` below the sequence's largest value,
// and at least `least`. Rows that the result has beyond the input's lie on the floor.
struct Floor {
  Value input;
  float depth, least, shift;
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
// It and the biases may be absent.
struct Attention {
  Value queries, keys, values, content_bias, position_bias, positions;
  int heads;
  bool keep_float = false;
};

// What each query sees of a cache. Its row of `cache_indices` lists where runs of `run` rows start, and may end early
// at -1. Beams share their past by listing the same rows.
struct CacheView {
  Value cache, cache_indices;
  int run;
};

struct CachedAttention {
  Value queries;
  CacheView view;
};

// The scores of some heads before their softmax, side by side. Each query sees one run.
struct AttentionScores {
  Value queries;
  CacheView view;
  std::vector<int> heads;
};

// Centred on each row, then SiLU. `taps` has a row for each time step.
struct DepthwiseConv1d {
  Value input, taps, bias;
};

// Row i is row indices[i] of the table, plus row i of `added`, which may be absent.
struct Gather {
  Value table, indices, added;
};

// Row i of the input replaces row indices[i] of the state or cache. It has no result.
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

// Two columns for each of the row's largest logits, best first: its index and its log-probability. If there are masks,
// row mask_rows[i] of them is first added to row i.
struct Select {
  Value logits, masks, mask_rows;
};

// relu(residual + convolution + bias) over time and bins, or the same without ReLU. A row is [bins][channels], and
// zeros lie around the image. The weight has a row for each output channel, as [bin][time][input channel].
struct Conv2d {
  struct Shape {
    int bins = 0;    // of the input
    int size = 3;    // 1 or 3, in both directions
    int stride = 1;  // over bins
    bool has_relu = true;
    bool keep_float = false;  // otherwise no input may be negative
  };
  Value input, weight, bias, residual;
  Shape shape;
};

// relu(x * gain + bias), where x is the parts side by side.
struct BatchNormRelu {
  std::vector<Value> parts;
  Value gain, bias;
};

// Each column less its mean over the sequence.
struct Center {
  Value input;
};

// A row for each sequence: its columns' means and, if the result is twice as wide, their sample deviations.
struct Pool {
  Value input;
};

// Ends a centred convolution whose taps' products lie side by side in the input, by adding each from its own row.
// The sum is multiplied by the sigmoid of `gates`, which has a row for each sequence.
struct GatedTaps {
  Value input, gates;
  int dilation;
};

// Only the speaker model has these, and it stays on the CPU.
template <typename Kind>
concept HostOnly = std::same_as<Kind, Conv2d> || std::same_as<Kind, BatchNormRelu> || std::same_as<Kind, Center> ||
    std::same_as<Kind, Pool> || std::same_as<Kind, GatedTaps>;
inline constexpr std::string_view kHostOnlyNames = "conv2d batch_norm_relu center pool gated_taps";

}  // namespace op

using Op =
    std::variant<op::Frame, op::Linear, op::Normalize, op::Floor, op::Subsample, op::LayerNorm, op::Attention,
                 op::CachedAttention, op::AttentionScores, op::DepthwiseConv1d, op::Gather, op::Store, op::LstmCell,
                 op::AddRelu, op::Select, op::Conv2d, op::BatchNormRelu, op::Center, op::Pool, op::GatedTaps>;

inline std::string_view name_of(const Op& op) {
  constexpr std::string_view kNames[]{
      "frame",
      "linear",
      "normalize",
      "floor",
      "subsample",
      "layer_norm",
      "attention",
      "cached_attention",
      "attention_scores",
      "depthwise_conv1d",
      "gather",
      "store",
      "lstm_cell",
      "add_relu",
      "select",
      "conv2d",
      "batch_norm_relu",
      "center",
      "pool",
      "gated_taps",
  };
  static_assert(std::size(kNames) == std::variant_size_v<Op>);
  return kNames[op.index()];
}

// The length that is left after `times` convolutions of stride 2.
constexpr int halved(int length, int times = 1) { return (length + (1 << times) - 1) >> times; }

}  // namespace voxmill
