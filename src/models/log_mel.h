#pragma once

#include "graph/builder.h"

namespace voxmill {

struct MelConfig {
  int sample_rate = 0;
  int window = 0;
  int hop = 0;
  int fft_size = 0;
  int bins = 0;
  float preemphasis = 0;
  bool mirrors = false;              // at the ends of the samples
  bool has_periodic_window = false;  // else it is symmetric
  float added_power = 0x1p-24F;
  float scale = 1;
};

// scale * ln(mel power + added_power) for each frame, with a Hann window and Slaney's filters. The Fourier transform
// and the filters are matrix products, so every back end already has what they need.
Value log_mel(Builder& g, Value samples, Space frames, const MelConfig& config);

}  // namespace voxmill
