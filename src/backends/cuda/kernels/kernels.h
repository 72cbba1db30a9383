#pragma once

// Each function queues one kernel. A launch is sized for a bucket of rows, and the kernel reads the true lengths from
// the GPU's memory, so one captured graph serves all inputs of that bucket.

#include <cuda_runtime.h>

#include "backends/cuda/format.h"
#include "graph/ops.h"

namespace voxmill::cuda {

// Some columns of a matrix on a GPU. Kernels take any format, and compute in float32.
struct View {
  void* data = nullptr;
  int stride = 0;
  int columns = 0;
  Format format = Format::float32;
  bool has_whole_quads = false;  // columns 4i to 4i + 3 of any row can be moved as one
};

// On the GPU: how many sequences there are, how many rows in all, the first row of each, and the rows in all again.
struct Sequences {
  static constexpr int kHeader = 2;
  const int* table = nullptr;
};

struct Launch {
  cudaStream_t stream = nullptr;
  Sequences sequences;
  int most_rows = 0;
  int most_sequences = 0;
};

// Of attention that is not fused, which holds a query and its scores in shared memory.
inline constexpr int kMostKeys = 2048;
inline constexpr int kWidestHead = 256;

namespace job {

struct Convert {
  View input, result;
};

// What cuBLASLt's epilogue could not do.
struct Finish {
  View product, bias, residual, result;
  Activation activation;
  float scale;
  int rows_for_each = 1;  // of the space's
};

struct Frame {
  View input;
  Sequences input_sequences;
  op::Framing framing;
  View result;
};

struct Normalize {
  View input;
  float epsilon;
  View result;
};

struct Floor {
  View input;
  Sequences input_sequences;
  float depth, least, shift;
  View result;
};

// One stage's depthwise convolution. An image has a row for each pixel, and in it a sequence starts at its first
// result row, doubled for each later stage. The first stage makes its own input from the features, and stores none.
struct Depthwise2d {
  View features;
  Sequences feature_sequences;
  View first_taps, first_bias, image, taps, bias, result;
  int stage, later_stages;
};

// Puts each row's pixels side by side.
struct Flatten {
  View image, result;
};

struct LayerNorm {
  View input, gain, bias;
  float epsilon;
  View result;
};

struct Attention {
  View queries, keys, values, content_bias, position_bias, positions, result;
  int heads;
  int position_rows;  // of each head
};

struct CachedAttention {
  View queries, cache, places, result;
  int heads, run;
};

// Of one head.
struct AttentionScores {
  View queries, keys, places, result;
};

struct DepthwiseConv1d {
  View input, taps, bias, result;
  int tap_count;
};

struct Gather {
  View table, indices, added, result;
};

struct Store {
  View input, indices, state;
};

struct LstmCell {
  View gates, cell, result;
};

struct AddRelu {
  View left, right, result;
};

struct Select {
  View logits, masks, mask_rows, result;
};

}  // namespace job

cudaError_t queue(const Launch& launch, const job::Convert& job);
cudaError_t queue(const Launch& launch, const job::Finish& job);
cudaError_t queue(const Launch& launch, const job::Frame& job);
cudaError_t queue(const Launch& launch, const job::Normalize& job);
cudaError_t queue(const Launch& launch, const job::Floor& job);
cudaError_t queue(const Launch& launch, const job::Depthwise2d& job);
cudaError_t queue(const Launch& launch, const job::Flatten& job);
cudaError_t queue(const Launch& launch, const job::LayerNorm& job);
cudaError_t queue(const Launch& launch, const job::Attention& job);
cudaError_t queue(const Launch& launch, const job::CachedAttention& job);
cudaError_t queue(const Launch& launch, const job::AttentionScores& job);
cudaError_t queue(const Launch& launch, const job::DepthwiseConv1d& job);
cudaError_t queue(const Launch& launch, const job::Gather& job);
cudaError_t queue(const Launch& launch, const job::Store& job);
cudaError_t queue(const Launch& launch, const job::LstmCell& job);
cudaError_t queue(const Launch& launch, const job::AddRelu& job);
cudaError_t queue(const Launch& launch, const job::Select& job);

// Attention on the tensor cores, in a format of 16 bits. Positions must lie as Layout places them for it.
cudaError_t queue_fused(const Launch& launch, const job::Attention& job, Format format);

}  // namespace voxmill::cuda
