#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace voxmill {

struct EngineLoad {
  int replicas = 0;
  int busy_replicas = 0;
  int batch_size = 0;
  int queued_chunks = 0;
  std::uint64_t batches = 0;  // these two count from the start
  std::uint64_t batched_chunks = 0;
  std::vector<std::string> retirements;  // why each replica that has stopped for good did so
};

}  // namespace voxmill
