#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace voxmill {

// An urgent input's first chunks, as many as it has channels, go first: a short recording does not wait behind a
// long one.
struct Urgency {
  bool is_urgent = false;
  std::size_t client = 0;  // the urgent chunks of several clients take turns
};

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
