#pragma once

#include <cstddef>

#include "graph/program.h"

namespace voxmill {

// The most scratch memory that any node of a program needs.
struct ScratchSizes {
  std::size_t quantized_bytes = 0;  // for each executor
  std::size_t thread_floats = 0;    // for each thread
};

ScratchSizes scratch_sizes_of(const Program& program);

}  // namespace voxmill
