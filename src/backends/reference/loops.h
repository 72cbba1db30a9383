#pragma once

// Each op as plainly as it can be written, on unpacked weights: the oracle for every kernel. See graph/ops.h.

#include <vector>

#include "base/operands.h"

namespace voxmill::reference {

// [time][bins][channels]
struct Image {
  int time = 0;
  int bins = 0;
  int channels = 0;
  std::vector<float> values;

  // A row for each time and bin.
  Matrix pixels() { return {values.data(), time * bins, channels, channels}; }
};

void linear(ConstMatrix input, ConstMatrix weights, const Epilogue& epilogue, Matrix output);

// `positions` may be empty.
std::vector<double> attention_scores(const AttentionHead& head, ConstMatrix positions, int query);
void attention(const AttentionHead& head, ConstMatrix positions, Matrix output);

void depthwise_conv1d(ConstMatrix sequence, ConstMatrix taps, const float* bias, Matrix output);

// 3x3 with stride 2. Each output channel reads the input channel of its own number, or else the only one.
Image conv2d(const Image& input, ConstMatrix taps, const float* bias, Activation activation);

void layer_norm(ConstMatrix input, const float* gain, const float* bias, float epsilon, Matrix output);
void normalize_columns(ConstMatrix input, float epsilon, Matrix output);
void lstm_cell(ConstMatrix gates, ConstMatrix cell, Matrix output);
void add_relu(ConstMatrix left, ConstMatrix right, Matrix output);
Choice select(const float* logits, int count);

}  // namespace voxmill::reference
