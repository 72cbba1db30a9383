#include "backends/cuda/kernels/threads.h"

namespace voxmill::cuda {
namespace {

// A logit and its index as one number, which is larger for a larger logit, and among equals for the first.
using Rank = unsigned long long;

VOXMILL_DEVICE Rank rank_of(float logit, int index) {
  const unsigned bits = __float_as_uint(logit);
  const unsigned ordered = bits >> 31 != 0 ? ~bits : bits | 0x80000000U;
  return Rank{ordered} << 32 | ~static_cast<unsigned>(index);
}

VOXMILL_DEVICE int index_of(Rank rank) { return static_cast<int>(~static_cast<unsigned>(rank)); }

constexpr int kMostSelectingThreads = 1024;

// A block has a row. Each thread offers its best logit, and when an offer is taken, its warp finds that thread's next.
__global__ __launch_bounds__(kMostSelectingThreads) void select_kernel(job::Select job, Sequences rows) {
  const int row = block_x();
  if (row >= row_count(rows)) return;
  const bool has_masks = job.masks.data != nullptr;
  const int mask = has_masks ? index_at(job.mask_rows, row) : 0;
  const auto logit = [&](int index) {
    return load(job.logits, row, index) + (has_masks ? load(job.masks, mask, index) : 0);
  };
  const auto best_below = [&](Rank limit, int first, int step) {
    Rank best = 0;
    for (int index = first; index < job.logits.columns; index += step) {
      const Rank rank = rank_of(logit(index), index);
      if (rank < limit && rank > best) best = rank;
    }
    return best;
  };

  // Zero is no rank at all, and a limit of all ones would shut out one kind of NaN.
  const auto checked_index = [&](Rank rank) { return rank == 0 ? 0 : index_of(rank); };
  Rank offer = best_below(~Rank{0}, thread_number(), block_threads());
  Rank chosen = join_block(offer, Largest());
  const float top = logit(checked_index(chosen));
  float total = 0;
  for (int index = thread_number(); index < job.logits.columns; index += block_threads()) {
    total += expf(logit(index) - top);
  }
  const float log_total = logf(join_block(total, Sum()));

  for (int column = 0; column < job.result.columns; column += 2) {
    if (column > 0) {
      const int owner = checked_index(chosen) % block_threads();
      if (owner / kWarp == thread_number() / kWarp) {
        const int first = owner + thread_number() % kWarp * block_threads();
        const Rank next = join_warp(best_below(chosen, first, kWarp * block_threads()), Largest());
        if (thread_number() == owner) offer = next;
      }
      chosen = join_block(offer, Largest());
    }
    if (thread_number() != 0) continue;
    store(job.result, row, column, static_cast<float>(checked_index(chosen)));
    store(job.result, row, column + 1, logit(checked_index(chosen)) - top - log_total);
  }
}

}  // namespace

cudaError_t queue(const Launch& launch, const job::Select& job) {
  // Durations, a vocabulary like Parakeet's, or one like Whisper's.
  const int threads = job.logits.columns <= 64 ? kWarp : job.logits.columns <= 16384 ? 256 : kMostSelectingThreads;
  return queue_blocks(select_kernel, dim3(launch.most_rows), threads, launch, job);
}

}  // namespace voxmill::cuda
