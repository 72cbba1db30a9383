#pragma once

// Owners of what the CUDA runtime hands out. Each belongs to the GPU that was current when it was made.

#include <cuda_runtime.h>
#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>

namespace voxmill::cuda {

// Throws no_device if memory ran out, and device_failed for any other failure.
void check(cudaError_t status, std::string_view action);

// For this thread's calls from now on.
void use_gpu(int number);

// Gives the thread its current GPU back, since the program's other CUDA code may count on that.
class KeptGpu {
 public:
  KeptGpu() { cudaGetDevice(&number_); }
  KeptGpu(const KeptGpu&) = delete;
  KeptGpu& operator=(const KeptGpu&) = delete;
  ~KeptGpu() { cudaSetDevice(number_); }

 private:
  int number_ = 0;
};

template <auto Release>
struct Releaser {
  void operator()(auto* resource) const { Release(resource); }
};

template <typename Handle, auto Release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;

using DeviceMemory = Owned<std::byte*, cudaFree>;
using PinnedMemory = Owned<std::byte*, cudaFreeHost>;
using Stream = Owned<cudaStream_t, cudaStreamDestroy>;
using Event = Owned<cudaEvent_t, cudaEventDestroy>;

DeviceMemory allocate_on_gpu(std::size_t bytes);
PinnedMemory allocate_pinned(std::size_t bytes);
Stream make_stream();
Event make_event(unsigned flags);

// The stream must be the current GPU's.
void wait_for(cudaStream_t stream);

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
