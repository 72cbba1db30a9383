#pragma once

#include <cstddef>

#include "graph/program.h"

namespace voxmill {

// An int8 product takes this many rows at a time, so that they and their results stay in the cache.
inline constexpr int kProductRows = 516;

// The most scratch memory that any node of a program needs.
struct ScratchSizes {
  std::size_t quantized_bytes = 0;  // for each executor
  std::size_t thread_floats = 0;    // for each thread
};

ScratchSizes scratch_sizes_of(const Program& program);

}  // namespace voxmill
