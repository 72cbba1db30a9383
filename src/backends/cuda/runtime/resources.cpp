#include "backends/cuda/runtime/resources.h"

#include <algorithm>

#include "base/error.h"

namespace voxmill::cuda {

void check(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or cuBLASLt would take it for its own
  if (status == cudaErrorMemoryAllocation) {
    throw Error(ErrorCode::no_device, "out of GPU memory while {}; use fewer replicas, or free some", action);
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

void wait_for(cudaStream_t stream) { check(cudaStreamSynchronize(stream), "waiting for the GPU"); }

}  // namespace voxmill::cuda
