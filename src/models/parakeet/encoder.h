#pragma once

#include "models/branch.h"
#include "models/module.h"
#include "models/parakeet/config.h"

namespace voxmill::parakeet {

// FastConformer. The configuration must outlive the result.
BranchedEncoder conformer(const Module& encoder, const Config& config);

}  // namespace voxmill::parakeet
