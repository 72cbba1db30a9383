#pragma once

#include "backends/neuron/bundle.h"
#include "graph/backend.h"

namespace voxmill::neuron {

const Device& device();

// Executors take the visible cores in turn. Single nodes, and graphs that the bundle has no module for, are compiled
// when they are first run. Throws no_device if the runtime is missing or set up for another target.
std::unique_ptr<Backend> make_backend(const Program& program, Bundle bundle);

}  // namespace voxmill::neuron
