#pragma once

#include "models/module.h"
#include "models/parakeet/config.h"

namespace voxmill::parakeet {

// FastConformer, from samples to rows of the space `rows`.
Value encode(Builder& g, Value samples, Space frames, Space rows, const Module& encoder, const Config& config);

}  // namespace voxmill::parakeet
