#include "backends/cuda/runtime/resources.h"

#include <algorithm>

#include "base/error.h"
#include "base/matrix.h"

namespace voxmill::cuda {
namespace {

constexpr unsigned kForWaiting = cudaEventDisableTiming | cudaEventBlockingSync;
constexpr std::size_t kCopyAlignment = 64;
constexpr std::size_t kSmallestHalf = 4096;
constexpr std::size_t kLargestHalf = 32 << 20;

}  // namespace

void check(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or cuBLASLt would take it for its own
  if (status == cudaErrorMemoryAllocation) {
    throw Error(ErrorCode::no_device, "out of GPU memory while {}; use a smaller batch size, or free some", action);
  }
  throw Error(ErrorCode::device_failed, "CUDA failed while {}: {}", action, cudaGetErrorString(status));
}

void use_gpu(int number) { check(cudaSetDevice(number), "choosing a GPU"); }

DeviceMemory allocate_on_gpu(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, std::max<std::size_t>(bytes, 1)), fmt::format("taking {} MiB", (bytes >> 20) + 1));
  return DeviceMemory(static_cast<std::byte*>(memory));
}

PinnedMemory allocate_pinned(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaHostAlloc(&memory, std::max<std::size_t>(bytes, 1), cudaHostAllocDefault), "pinning the host's memory");
  return PinnedMemory(static_cast<std::byte*>(memory));
}

Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
  return Stream(stream);
}

Event make_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "making an event");
  return Event(event);
}

// cudaStreamSynchronize would spin, on a core that the readers need.
void wait_for(cudaStream_t stream) {
  const Event end = make_event(kForWaiting);
  check(cudaEventRecord(end.get(), stream), "waiting for the GPU");
  check(cudaEventSynchronize(end.get()), "waiting for the GPU");
}

Uploader::Uploader(cudaStream_t stream, std::size_t usual_bytes)
    : stream_(stream),
      half_bytes_(std::clamp(round_up(usual_bytes, kCopyAlignment), kSmallestHalf, kLargestHalf)),
      memory_(allocate_pinned(2 * half_bytes_)),
      drained_{make_event(kForWaiting), make_event(kForWaiting)} {}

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
