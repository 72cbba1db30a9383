#pragma once

#include <array>
#include <cstdint>

namespace voxmill {

// 20 ms of a recording. Only the last may be shorter.
struct SoundFrame {
  static constexpr int kSamples = 320;
  static constexpr int kPerSecond = 50;

  std::array<float, kSamples> samples{};
  int count = 0;
  std::int64_t number = 0;  // in the recording
  float decibels = 0;       // of full scale
  bool is_speech = false;
  bool is_tone = false;
};

}  // namespace voxmill
