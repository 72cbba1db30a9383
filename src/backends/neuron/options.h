#pragma once

#include "backends/device.h"

namespace voxmill::neuron {

// With its logical cores filled in. Throws `usage` if there is no such target.
Target checked(Target target);

// Whether the chip's cores can be paired.
bool has_logical_cores(const Target& target);

// What one logical core has to itself.
std::size_t core_memory(const Target& target);

}  // namespace voxmill::neuron
