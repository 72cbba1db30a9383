#pragma once

#include <span>
#include <vector>

#include "audio/ffmpeg.h"

namespace voxmill {

// As finite floats. A channel that the frame lacks is silent.
void copy_channel(const AVFrame& frame, int channel, std::vector<float>& samples);

// Averages some channels of each frame. The centre of surround sound, which has the dialogue, outweighs the others.
class ChannelMixer {
 public:
  // None means all.
  explicit ChannelMixer(std::vector<int> channels = {}) : chosen_(std::move(channels)) {}

  // The samples last until the next call.
  std::span<const float> mix(const AVFrame& frame);

 private:
  std::vector<int> chosen_;
  std::vector<int> present_;
  std::vector<float> mix_;
  std::vector<float> channel_;
  bool is_cancelling_ = false;
};

}  // namespace voxmill
