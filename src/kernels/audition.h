#pragma once

#include "kernels/kernels.h"

namespace voxmill::kernels {

// Whether the first's int8 product gives the second's bytes, and takes less time. It needs a few milliseconds.
bool passes_audition(const Kernels& newcomer, const Kernels& trusted);

}  // namespace voxmill::kernels
