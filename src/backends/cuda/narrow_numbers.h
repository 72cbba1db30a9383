#pragma once

// Conversions on the host, which has no GPU's help with them.

#include <cstddef>
#include <span>

#include "backends/cuda/format.h"

namespace voxmill::cuda {

// Each becomes the nearest number of the format, with ties to even as on a GPU.
void encode(std::span<const float> values, Format format, std::byte* to);

void decode(const std::byte* from, Format format, std::span<float> values);

}  // namespace voxmill::cuda
