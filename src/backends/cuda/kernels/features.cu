// What turns samples into features, beside the products that make the spectrum and the mel bins.

#include "backends/cuda/kernels/threads.h"

namespace voxmill::cuda {
namespace {

__global__ void frame_kernel(job::Frame job, Sequences frames) {
  const Cell at = own_quad(job.result);
  if (at.row >= row_count(frames)) return;
  const int sequence = sequence_of_row(frames, at.row);
  const Span input = span_of(job.input_sequences, sequence);
  const int start = (at.row - span_of(frames, sequence).first) * job.framing.hop - job.framing.size / 2;
  store_quad(job.result, at.row, at.column, quad_of([&](int i) {
               const int column = (at.column + i) % job.input.columns;
               int row = start + (at.column + i) / job.input.columns;
               if (job.framing.mirrors) row = row < input.length ? max(row, -row) : 2 * (input.length - 1) - row;
               if (row < 0 || row >= input.length) return 0.0F;
               const float value = load(job.input, input.first + row, column);
               if (row == 0 || job.framing.preemphasis == 0) return value;
               return value - job.framing.preemphasis * load(job.input, input.first + row - 1, column);
             }));
}

constexpr int kNormalizingWarps = 16;

// A block has a sequence and 32 columns, one for each lane. Its warps share out the rows.
__global__ __launch_bounds__(kNormalizingWarps* kWarp) void normalize_kernel(job::Normalize job, Sequences rows) {
  __shared__ float parts[kNormalizingWarps][kWarp];
  if (block_x() >= sequence_count(rows)) return;
  const Span span = span_of(rows, block_x());
  const int warp = thread_number() / kWarp;
  const int lane = thread_number() % kWarp;
  const int column = block_y() * kWarp + lane;
  const int end = column < job.input.columns ? span.first + span.length : 0;
  const auto total_of = [&](const auto& term) {
    float total = 0;
    for (int row = span.first + warp; row < end; row += kNormalizingWarps) total += term(load(job.input, row, column));
    parts[warp][lane] = total;
    __syncthreads();
    total = 0;
    for (const auto& part : parts) total += part[lane];
    __syncthreads();
    return total;
  };
  // All is measured from the first row, or a column that hardly changes would be lost in the rounding of its mean.
  const float origin = span.first < end ? load(job.input, span.first, column) : 0;
  const float mean = total_of([&](float x) { return x - origin; }) / static_cast<float>(max(1, span.length));
  const auto centred = [&](float x) { return (x - origin) - mean; };
  const float squares = total_of([&](float x) { return centred(x) * centred(x); });
  const float deviation = sqrtf(squares / static_cast<float>(max(1, span.length - 1))) + job.epsilon;
  for (int row = span.first + warp; row < end; row += kNormalizingWarps) {
    store(job.result, row, column, centred(load(job.input, row, column)) / deviation);
  }
}

constexpr int kFloorThreads = 1024;

__global__ __launch_bounds__(kFloorThreads) void floor_kernel(job::Floor job, Sequences rows) {
  if (block_x() >= sequence_count(rows)) return;
  const Span input = span_of(job.input_sequences, block_x());
  const Span result = span_of(rows, block_x());
  const int columns = job.input.columns;
  float floor = job.least;
  for (int at = thread_number(); at < input.length * columns; at += kFloorThreads) {
    floor = fmaxf(floor, load(job.input, input.first + at / columns, at % columns) - job.depth);
  }
  floor = join_block(floor, Largest());
  for (int at = thread_number(); at < result.length * columns; at += kFloorThreads) {
    const int row = at / columns;
    const float value = row < input.length ? load(job.input, input.first + row, at % columns) : floor;
    store(job.result, result.first + row, at % columns, Largest()(value, floor) + job.shift);
  }
}

}  // namespace

cudaError_t queue(const Launch& launch, const job::Frame& job) {
  return queue_quads(frame_kernel, job.result, launch, job);
}

cudaError_t queue(const Launch& launch, const job::Normalize& job) {
  const dim3 blocks(launch.most_sequences, (job.input.columns + kWarp - 1) / kWarp);
  return queue_blocks(normalize_kernel, blocks, kNormalizingWarps * kWarp, launch, job);
}

cudaError_t queue(const Launch& launch, const job::Floor& job) {
  return queue_blocks(floor_kernel, dim3(launch.most_sequences), kFloorThreads, launch, job);
}

}  // namespace voxmill::cuda
