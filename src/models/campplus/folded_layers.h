#pragma once

// CAM++'s weights as the ops take them.

#include "models/module.h"

namespace voxmill::campplus {

// Batch norm as a gain and a bias. Without `is_affine` it has only its statistics.
Affine batch_norm(const Module& norm, int size, bool is_affine = true);

// A layer that has no bias, and the batch norm that follows it.
Affine with_norm(Affine layer, const Affine& norm);

// A row for each output, as [bin][time][input channel].
Affine conv2d_layer(const Module& conv, int outputs, int channels, int size);

// For op::Frame over rows that are [bins][channels]. The checkpoint has them as [channels][bins].
Affine framed_layer(const Module& conv, int outputs, int bins, int channels, int taps);

// The products of each tap side by side, for op::GatedTaps.
Affine taps_layer(const Module& conv, int outputs, int inputs, int taps);

// Its input counts twice.
Affine doubled(Affine layer);

}  // namespace voxmill::campplus
