#pragma once

// The encoder's weights that are rearranged or computed when a model is compiled.

#include "models/module.h"
#include "models/parakeet/config.h"

namespace voxmill::parakeet {

// A 3x3 convolution, with a row for each tap.
Affine conv2d_layer(const Module& conv, int channels);

// The checkpoint flattens an image channel by channel, and op::Subsample bin by bin.
Affine flattening_layer(const Module& linear, const Config& config);

// The depthwise convolution and the batch norm after it, as one layer.
Affine depthwise_layer(const Module& conv, const Config& config);

// The projected position of every distance within `max_rows`, for each head.
Weight position_table(const Module& attention, const Config& config, int max_rows);

}  // namespace voxmill::parakeet
