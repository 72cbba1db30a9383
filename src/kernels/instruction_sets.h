#pragma once

#include <string_view>
#include <vector>

#include "kernels/kernels.h"

namespace voxmill::kernels {

struct InstructionSet {
  const Kernels* kernels;
  bool runs_here;
};

// Those built for this architecture, slowest first. The first runs everywhere. One past `cap` may go untried.
std::vector<InstructionSet> instruction_sets(std::string_view cap = {});

// The fastest that runs here and is no later than `cap`. An empty cap allows all, and an unknown one gives null.
const Kernels* best_kernels(std::string_view cap = {});

}  // namespace voxmill::kernels
