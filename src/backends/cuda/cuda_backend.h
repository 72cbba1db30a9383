#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backends/cuda/stored_weights.h"
#include "graph/backend.h"

namespace voxmill::cuda {

const Device& device();

// The rest needs NVIDIA's toolkit to build. Without it, `absent` supplies these functions.

// Such as "13.0", or empty if this program was built without CUDA. It needs no driver.
std::string toolkit_version();

struct Gpu {
  std::string name;
  std::size_t free_bytes = 0;
};

// Those that CUDA_VISIBLE_DEVICES shows, of which there is at least one. Throws no_device, and says what is missing.
std::vector<Gpu> find_gpus();

Fallbacks fallbacks();

// What a replica takes on its GPU beside Layout::replica_bytes, at most: cuBLASLt's workspace, and captured graphs.
inline constexpr std::size_t kReplicaOverhead = std::size_t{256} << 20;

// Uploads the weights to every GPU. Executors go to the GPU that has fewest. Throws `unsupported` if a node is beyond
// the kernels, and no_device if memory runs out.
std::unique_ptr<Backend> make_backend(const Program& program, const StoredWeights& weights);

}  // namespace voxmill::cuda
