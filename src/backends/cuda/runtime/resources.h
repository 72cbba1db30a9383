#pragma once

// Owners of what the CUDA runtime hands out. Each belongs to the GPU that was current when it was made.

#include <cuda_runtime.h>

#include <cstddef>
#include <memory>
#include <string_view>
#include <type_traits>

namespace voxmill::cuda {

// Throws no_device if memory ran out, and device_failed for any other failure.
void check(cudaError_t status, std::string_view action);

// For this thread's calls from now on.
void use_gpu(int number);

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

void wait_for(cudaStream_t stream);

}  // namespace voxmill::cuda
