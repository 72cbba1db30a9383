// Depthwise convolutions. A thread has four channels of one result.

#include "backends/cuda/kernels/threads.h"

namespace voxmill::cuda {
namespace {

__global__ void depthwise_conv1d_kernel(job::DepthwiseConv1d job, Sequences rows) {
  const Cell at = own_quad(job.result);
  if (at.row >= row_count(rows)) return;
  const Span span = span_of(rows, sequence_of_row(rows, at.row));
  const int start = at.row - job.tap_count / 2;
  const int end = min(start + job.tap_count, span.first + span.length);
  Quad sum = load_quad(job.bias, 0, at.column);
  for (int row = max(start, span.first); row < end; ++row) {
    sum = sum + load_quad(job.input, row, at.column) * load_quad(job.taps, row - start, at.column);
  }
  store_quad(job.result, at.row, at.column, quad_of([&](int i) { return sum.at[i] * sigmoid(sum.at[i]); }));
}

struct Extent {
  int times, bins;
};

__host__ VOXMILL_DEVICE int halved_length(int length, int times) { return (length + (1 << times) - 1) >> times; }

VOXMILL_DEVICE Extent halved_extent(Extent extent, int times) {
  return {halved_length(extent.times, times), halved_length(extent.bins, times)};
}

// The sum of term(tap, time, bin) over the part of a 3x3 window of stride 2 that lies in the input.
template <typename Term>
VOXMILL_DEVICE Quad convolved(Quad sum, Extent input, int time, int bin, const Term& term) {
#pragma unroll
  for (int tap = 0; tap < 9; ++tap) {
    const int from_time = 2 * time + tap / 3 - 1;
    const int from_bin = 2 * bin + tap % 3 - 1;
    if (from_time < 0 || from_time >= input.times || from_bin < 0 || from_bin >= input.bins) continue;
    sum = sum + term(tap, from_time, from_bin);
  }
  return sum;
}

// The first convolution's image would be the largest tensor of all, so each of its pixels is made where it is needed.
template <bool IsFirst>
__global__ void depthwise2d_kernel(job::Depthwise2d job, Sequences rows) {
  const Cell at = own_quad(job.result);
  const int bins = halved_length(job.features.columns, job.stage + 2);
  const int slot = at.row / bins;
  if (slot >> job.later_stages >= row_count(rows)) return;
  const int sequence = sequence_of_row(rows, slot >> job.later_stages);
  const int first_slot = span_of(rows, sequence).first << job.later_stages;
  const Span frames = span_of(job.feature_sequences, sequence);
  const Extent features{frames.length, job.features.columns};
  const Extent input = halved_extent(features, job.stage + 1);

  Quad first_taps[9] = {};
  Quad first_bias{};
  if constexpr (IsFirst) {
#pragma unroll
    for (int tap = 0; tap < 9; ++tap) first_taps[tap] = load_quad(job.first_taps, tap, at.column);
    first_bias = load_quad(job.first_bias, 0, at.column);
  }
  const auto feature_term = [&](int tap, int time, int bin) {
    return first_taps[tap] * *address<float>(job.features, frames.first + time, bin);
  };
  const auto term = [&](int tap, int time, int bin) {
    const Quad pixel = IsFirst ? relu(convolved(first_bias, features, time, bin, feature_term))
                               : load_quad(job.image, (2 * first_slot + time) * input.bins + bin, at.column);
    return pixel * load_quad(job.taps, tap, at.column);
  };
  store_quad(job.result, at.row, at.column,
             convolved(load_quad(job.bias, 0, at.column), input, slot - first_slot, at.row % bins, term));
}

__global__ void flatten_kernel(job::Flatten job, Sequences rows) {
  const Cell at = own_quad(job.result);
  if (at.row >= row_count(rows)) return;
  const int channels = job.image.columns;
  const int first_pixel = at.row * (job.result.columns / channels);
  store_quad(job.result, at.row, at.column, quad_of([&](int i) {
               const int column = min(at.column + i, job.result.columns - 1);
               return load(job.image, first_pixel + column / channels, column % channels);
             }));
}

}  // namespace

cudaError_t queue(const Launch& launch, const job::DepthwiseConv1d& job) {
  return queue_quads(depthwise_conv1d_kernel, job.result, launch, job);
}

cudaError_t queue(const Launch& launch, const job::Depthwise2d& job) {
  const int pixels = halved_length(job.features.columns, job.stage + 2) << job.later_stages;
  return queue_quads(job.stage == 0 ? depthwise2d_kernel<true> : depthwise2d_kernel<false>, job.result, launch, job,
                     pixels);
}

cudaError_t queue(const Launch& launch, const job::Flatten& job) {
  return queue_quads(flatten_kernel, job.result, launch, job);
}

}  // namespace voxmill::cuda
