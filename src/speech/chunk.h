#pragma once

#include <optional>
#include <vector>

#include "speech/time_map.h"

namespace voxmill {

// Where there is no pause to cut in, the chunks on both sides reach this far past the cut.
inline constexpr double kOverlapSeconds = 1.5;

// Part of a recording, as the model hears it.
struct Chunk {
  std::vector<float> samples;
  std::vector<bool> speech;     // of each SoundFrame
  std::vector<float> decibels;  // the same
  TimeMap times;
  std::optional<double> overlapped_cut;  // the recording's time of the cut before it, if it starts before that
  bool overlaps_next = false;
  bool ends_recording = false;
};

}  // namespace voxmill
