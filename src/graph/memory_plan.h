#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "graph/program.h"

namespace voxmill {

// Where each temporary and each state lies, in bytes. Temporaries that are never alive together share their place.
// Caches are left to the back end.
struct MemoryPlan {
  static constexpr std::size_t kAlignment = 64;

  std::vector<std::size_t> offsets;  // by tensor: in the arena, or among the states
  std::size_t arena_bytes = 0;
  std::size_t state_bytes = 0;
};

using TensorBytes = std::function<std::size_t(int tensor)>;

MemoryPlan plan_memory(const Program& program, const TensorBytes& bytes_of);

// For dense floats.
MemoryPlan plan_memory(const Program& program);

}  // namespace voxmill
