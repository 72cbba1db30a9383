#pragma once

#include <array>
#include <span>

#include "graph/builder.h"

namespace voxmill::campplus {

inline constexpr int kFrameSamples = 400;
inline constexpr int kHopSamples = 160;
inline constexpr int kMelBins = 80;

using Frame = std::array<float, kFrameSamples>;

// Of the first samples, less their mean. Were this folded into the transform, the rounding of loud low frequencies
// would drown the faint bins above a telephone's band.
Frame emphasised_frame(std::span<const float> samples);

// Kaldi's log-mel features without dither, each bin less its mean: [frames, kFrameSamples] to [frames, kMelBins].
Value filter_bank(Builder& g, Value frames, Space space);

}  // namespace voxmill::campplus
