#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "audio/ffmpeg.h"

namespace voxmill {

// How loud one channel is in each tenth of a second, in dB of full scale.
using Envelope = std::vector<std::int8_t>;
inline constexpr std::int64_t kWindowsPerSecond = 10;

// Collects the envelopes of a track's channels.
class ChannelSurvey {
 public:
  // `seconds` is when the frame starts, and never goes back.
  void add(const AVFrame& frame, double seconds);
  std::vector<Envelope> finish() &&;

 private:
  struct Channel {
    Envelope envelope;
    double energy = 0;  // in the window after those of the envelope
    std::int64_t count = 0;
    float rumble = 0;

    void go_to_window(std::size_t window);
  };

  std::vector<Channel> channels_;
  std::vector<float> samples_;
};

// Sorts the channels by what they hold, in their order. Those that rise and fall together, as the two of a stereo mix
// do, are one group, and a silent one is in none. `tracks` has each channel's track.
std::vector<std::vector<int>> group_alike(std::span<const Envelope> channels, std::span<const int> tracks);

}  // namespace voxmill
