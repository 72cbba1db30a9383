#pragma once

#include <optional>
#include <span>
#include <vector>

#include "audio/ffmpeg.h"
#include "transcript/transcript.h"

namespace voxmill {

// Averages the channels of each frame into finite floats, and notices what that loses.
class ChannelMixer {
 public:
  // The samples last until the next call. A channel that the frame lacks is silent.
  std::span<const float> mix(const AVFrame& frame);
  std::span<const float> pick(const AVFrame& frame, int channel);

  std::optional<Warning> warning() const;

 private:
  std::vector<float> mix_;
  std::vector<float> channel_;
  int most_channels_ = 1;
  double channel_energy_ = 0;  // of the average channel
  double mix_energy_ = 0;      // equal to it if all channels are the same, and less otherwise
  double cancelled_energy_ = 0;
  bool is_cancelling_ = false;
};

}  // namespace voxmill
