#pragma once

#include <memory>

#include "backends/cpu/packed_weights.h"
#include "graph/backend.h"

namespace voxmill {

// The fastest kernels that this CPU and VOXMILL_ISA allow. Throws if that variable names no instruction set.
const kernels::Kernels& chosen_kernels();

std::unique_ptr<Backend> make_cpu_backend(const Program& program, PackedWeights weights,
                                          const kernels::Kernels& kernels);

}  // namespace voxmill
