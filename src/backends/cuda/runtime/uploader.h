#pragma once

#include <array>
#include <span>

#include "backends/cuda/runtime/resources.h"

namespace voxmill::cuda {

// Copies to a GPU through pinned memory, so the caller need not wait for the stream. It fills one of two halves while
// the other drains.
class Uploader {
 public:
  // `usual_bytes` is the most that is uploaded for one run. It only sizes the halves.
  Uploader(cudaStream_t stream, std::size_t usual_bytes);

  // `bytes` may change once this returns.
  void queue(std::span<const std::byte> bytes, std::byte* to);

 private:
  void turn();

  cudaStream_t stream_;
  std::size_t half_bytes_;
  PinnedMemory memory_;
  std::array<Event, 2> drained_;
  int half_ = 0;
  std::size_t used_ = 0;
};

}  // namespace voxmill::cuda
