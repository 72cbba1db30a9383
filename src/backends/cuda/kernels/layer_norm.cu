#include "backends/cuda/kernels/threads.h"

namespace voxmill::cuda {
namespace {

constexpr int kNormedRowsPerBlock = 4;

// A warp has a row. It reads that three times, the last two from the cache.
__global__ void layer_norm_kernel(job::LayerNorm job, Sequences rows) {
  const int row = block_x() * kNormedRowsPerBlock + thread_number() / kWarp;
  if (row >= row_count(rows)) return;
  const int first = thread_number() % kWarp * 4;
  const int columns = job.input.columns;

  float sum = 0;
  for (int column = first; column < columns; column += 4 * kWarp) sum += sum_of(load_quad(job.input, row, column));
  const float mean = join_warp(sum, Sum()) / static_cast<float>(columns);
  const auto centred = [&](int column) {
    const Quad values = load_quad(job.input, row, column);
    return quad_of([&](int i) { return column + i < columns ? values.at[i] - mean : 0; });
  };

  float squares = 0;
  for (int column = first; column < columns; column += 4 * kWarp) {
    const Quad values = centred(column);
    squares += sum_of(values * values);
  }
  const float factor = rsqrtf(join_warp(squares, Sum()) / static_cast<float>(columns) + job.epsilon);

  for (int column = first; column < columns; column += 4 * kWarp) {
    store_quad(job.result, row, column,
               centred(column) * factor * load_quad(job.gain, 0, column) + load_quad(job.bias, 0, column));
  }
}

}  // namespace

cudaError_t queue(const Launch& launch, const job::LayerNorm& job) {
  const dim3 blocks((launch.most_rows + kNormedRowsPerBlock - 1) / kNormedRowsPerBlock);
  return queue_blocks(layer_norm_kernel, blocks, kNormedRowsPerBlock * kWarp, launch, job);
}

}  // namespace voxmill::cuda
