#pragma once

#include <cstddef>

#include "base/kernel_variant.h"
#include "base/operands.h"
#include "kernels/layout.h"

namespace voxmill::kernels {

struct BlockRange {
  int first = 0;
  int end = 0;
};

// Three neighbouring time steps for a 3x3 convolution of stride 2. Each is [1 + bins + 1][channels], with zero borders.
struct Conv2dRows {
  const float* rows[3] = {};
  const float* taps = nullptr;  // [9][output channels]
  const float* bias = nullptr;
};

// One time step of a dense convolution in int8. Activations are bytes from 0 to 255 with a scale for each time step,
// and weights lie within kConvWeightLimit, so that a pair of products fits 16 bits.
inline constexpr int kConvWeightLimit = 63;
struct Int8Conv2d {
  int times = 0;                     // taps in time
  const std::uint8_t* rows[3] = {};  // each is [bins][channels], with zero borders
  float row_scales[3] = {};
  int depth = 0;                         // bytes that an output reads of each row
  int step = 0;                          // between those of neighbouring outputs
  const std::int8_t* weights = nullptr;  // [times][depth / 4][outputs][4]
  const float* weight_scales = nullptr;
  const float* bias = nullptr;
  const float* residual = nullptr;  // like the output, or null
  bool has_relu = false;
};

// Room to spare for the widest tile and for rounding to panels.
[[gnu::always_inline]] constexpr std::size_t attention_scratch_floats(int length, int head_size) {
  const auto rows = static_cast<std::size_t>(length) + 64;
  const auto columns = static_cast<std::size_t>(head_size) + 16;
  return 4 * rows * columns + 32 * (rows + columns);
}

// For what int8 would round too coarsely.
struct Int16Kernels {
  // From packed floats.
  void (*narrow_panels)(const float* panels, int outputs, int depth, float* narrow);

  // `scratch` holds 8 * padded_depth(input.columns) floats.
  void (*linear)(ConstMatrix input, const float* narrow, const Epilogue& epilogue, Matrix output, float* scratch);

  void (*attention)(const AttentionHead& head, const float* positions, Matrix output, float* scratch);
};

// The kernels of one instruction set. A row's result never depends on the rows beside it or on how work is split.
struct Kernels {
  const char* name;

  // Rotates and rounds each row. `scratch` holds padded_depth(input.columns) floats.
  void (*quantize)(ConstMatrix input, const RoundingLimits& limits, QuantizedRows output, float* scratch);

  // Each writes the columns of `output` that belong to `blocks`.
  void (*linear_int8)(QuantizedRows input, Int8Weights weights, const Epilogue& epilogue, Matrix output,
                      BlockRange blocks, const KernelVariant& variant);
  void (*linear_float)(ConstMatrix input, const float* panels, const Epilogue& epilogue, Matrix output,
                       BlockRange blocks);

  // `positions` is a packed float matrix, or null.
  void (*attention)(const AttentionHead& head, const float* positions, Matrix output, float* scratch);

  // Turns scores into softmax weights that are not yet divided by their sum, and returns that sum. It overwrites what
  // follows them up to a multiple of 16.
  float (*softmax_numerators)(float* scores, int count);

  // One query against a cache. The first adds a product to each row's score; the second sums the rows by their weights.
  void (*add_cached_scores)(const float* query, const PlaneRows& keys, float* scores);
  void (*mix_cached_values)(const float* weights, const PlaneRows& values, float* output);

  // Rows `first` onward of a centred convolution over `sequence`, then SiLU. `taps` has a row for each time step.
  void (*depthwise_conv1d)(ConstMatrix sequence, ConstMatrix taps, const float* bias, int first, Matrix output);

  // `output` is [bins][channels]. The first spreads one input channel over all, and ends in ReLU.
  void (*spreading_conv2d)(const Conv2dRows& input, Matrix output);
  void (*depthwise_conv2d)(const Conv2dRows& input, Matrix output);

  // Rounds values that are not negative to bytes, and returns their scale. `count` is a multiple of 32.
  float (*quantize_unsigned)(const float* input, int count, std::uint8_t* output);

  // `output` is [bins][outputs], and those are a multiple of 32.
  void (*conv2d_int8)(const Int8Conv2d& input, Matrix output);

  // The parts lie side by side in the output.
  void (*batch_norm_relu)(const ConstMatrix* parts, int count, const float* gain, const float* bias, Matrix output);

  void (*layer_norm)(ConstMatrix input, const float* gain, const float* bias, float epsilon, Matrix output);

  // Each column less its mean, over its sample deviation plus epsilon.
  void (*normalize_columns)(ConstMatrix input, float epsilon, Matrix output);

  // `gates` is input, forget, candidate and output, side by side. `output` is the new hidden state, then the new cell.
  void (*lstm_cell)(ConstMatrix gates, ConstMatrix cell, Matrix output);

  void (*add_relu)(ConstMatrix left, ConstMatrix right, Matrix output);

  Choice (*select)(const float* logits, int count);

  // Bare loops, whose speeds are the CPU's peaks. The first two return how many operations they did.
  double (*repeat_int8)(int turns);
  double (*repeat_float)(int turns);
  void (*read_memory)(const std::byte* bytes, std::size_t count);

  // Null where they would be no faster than floats.
  const Int16Kernels* int16 = nullptr;
};

}  // namespace voxmill::kernels
