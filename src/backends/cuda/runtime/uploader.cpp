#include "backends/cuda/runtime/uploader.h"

#include <algorithm>

#include "base/matrix.h"

namespace voxmill::cuda {
namespace {

constexpr std::size_t kCopyAlignment = 64;
constexpr std::size_t kSmallestHalf = 4096;
constexpr std::size_t kLargestHalf = 32 << 20;

}  // namespace

Uploader::Uploader(cudaStream_t stream, std::size_t usual_bytes)
    : stream_(stream),
      half_bytes_(std::clamp(round_up(usual_bytes, kCopyAlignment), kSmallestHalf, kLargestHalf)),
      memory_(allocate_pinned(2 * half_bytes_)),
      drained_{make_event(cudaEventDisableTiming), make_event(cudaEventDisableTiming)} {}

// Waiting for an event that was never recorded returns at once.
void Uploader::turn() {
  check(cudaEventRecord(drained_[half_].get(), stream_), "marking an upload");
  half_ = 1 - half_;
  used_ = 0;
  check(cudaEventSynchronize(drained_[half_].get()), "waiting for an upload");
}

void Uploader::queue(std::span<const std::byte> bytes, std::byte* to) {
  while (!bytes.empty()) {
    if (used_ == half_bytes_) turn();
    const std::size_t count = std::min(bytes.size(), half_bytes_ - used_);
    std::byte* staged = memory_.get() + half_ * half_bytes_ + used_;
    std::copy_n(bytes.data(), count, staged);
    check(cudaMemcpyAsync(to, staged, count, cudaMemcpyHostToDevice, stream_), "uploading");
    used_ += round_up(count, kCopyAlignment);
    bytes = bytes.subspan(count);
    to += count;
  }
}

}  // namespace voxmill::cuda
