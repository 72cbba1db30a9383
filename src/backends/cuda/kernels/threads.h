#pragma once

// How threads find their work, and join their results.

#include <climits>

#include "backends/cuda/kernels/quads.h"

namespace voxmill::cuda {

inline constexpr int kWarp = 32;
inline constexpr unsigned kAllLanes = 0xFFFFFFFF;

VOXMILL_DEVICE int thread_number() { return static_cast<int>(threadIdx.x); }
VOXMILL_DEVICE int block_threads() { return static_cast<int>(blockDim.x); }
VOXMILL_DEVICE int block_x() { return static_cast<int>(blockIdx.x); }
VOXMILL_DEVICE int block_y() { return static_cast<int>(blockIdx.y); }

struct Span {
  int first, length;
};

VOXMILL_DEVICE int sequence_count(Sequences sequences) { return sequences.table[0]; }
VOXMILL_DEVICE int row_count(Sequences sequences) { return sequences.table[1]; }

VOXMILL_DEVICE Span span_of(Sequences sequences, int sequence) {
  const int* start = sequences.table + Sequences::kHeader + sequence;
  return {start[0], start[1] - start[0]};
}

// The last sequence whose first place is not beyond `place`, which passes over empty ones.
template <typename FirstPlace>
VOXMILL_DEVICE int sequence_at(Sequences sequences, int place, const FirstPlace& first_place) {
  int low = 0;
  for (int high = sequence_count(sequences); high - low > 1;) {
    const int middle = (low + high) / 2;
    (first_place(middle) <= place ? low : high) = middle;
  }
  return low;
}

VOXMILL_DEVICE int sequence_of_row(Sequences sequences, int row) {
  return sequence_at(sequences, row, [&](int sequence) { return span_of(sequences, sequence).first; });
}

// Every kernel takes its job and the sequences of its rows.
template <typename Job>
cudaError_t queue_blocks(void (*kernel)(Job, Sequences), dim3 blocks, int threads, const Launch& launch,
                         const Job& job) {
  cudaLaunchConfig_t config{};
  config.gridDim = blocks;
  config.blockDim = dim3(threads);
  config.stream = launch.stream;
  return cudaLaunchKernelEx(&config, kernel, job, launch.sequences);
}

// With a thread for each quad of each row, which own_quad gives it. A row of the space may stand for several.
template <typename Job>
cudaError_t queue_quads(void (*kernel)(Job, Sequences), const View& shape, const Launch& launch, const Job& job,
                        int rows_for_each = 1) {
  constexpr int kThreads = 256;
  const long long quads = 1LL * launch.most_rows * rows_for_each * quads_in(shape.columns);
  if (quads > INT_MAX - kThreads) return cudaErrorInvalidConfiguration;
  return queue_blocks(kernel, dim3(static_cast<unsigned>((quads + kThreads - 1) / kThreads)), kThreads, launch, job);
}

struct Cell {
  int row, column;
};

VOXMILL_DEVICE Cell own_quad(const View& shape) {
  const int number = block_x() * block_threads() + thread_number();
  const int quads = quads_in(shape.columns);
  return {number / quads, number % quads * 4};
}

struct Sum {
  VOXMILL_DEVICE float operator()(float a, float b) const { return a + b; }
};

struct Largest {
  template <typename Number>
  VOXMILL_DEVICE Number operator()(Number a, Number b) const {
    return a < b ? b : a;
  }
};

template <typename Number, typename Join>
VOXMILL_DEVICE Number join_warp(Number value, Join join) {
#pragma unroll
  for (int distance = kWarp / 2; distance > 0; distance /= 2) {
    value = join(value, __shfl_xor_sync(kAllLanes, value, distance));
  }
  return value;
}

// Every thread of the block must call it, and all get the result. It is also a barrier.
template <typename Number, typename Join>
VOXMILL_DEVICE Number join_block(Number value, Join join) {
  __shared__ Number of_warps[kWarp];
  value = join_warp(value, join);
  if (thread_number() % kWarp == 0) of_warps[thread_number() / kWarp] = value;
  __syncthreads();
  value = of_warps[0];
  for (int warp = 1; warp < block_threads() / kWarp; ++warp) value = join(value, of_warps[warp]);
  __syncthreads();
  return value;
}

}  // namespace voxmill::cuda
