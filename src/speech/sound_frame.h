#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace voxmill {

// 20 ms of a recording. Only the last may be shorter.
struct SoundFrame {
  static constexpr int kSamples = 320;
  static constexpr int kPerSecond = 50;

  std::array<float, kSamples> samples{};
  int count = 0;
  std::int64_t number = 0;  // in the recording
  float decibels = 0;       // of full scale
  bool is_tone = false;
  bool is_sound = false;   // it rises above the noise, and is no tone
  bool is_speech = false;  // it may be, so the model must hear it
  bool is_voice = false;   // surely enough that words are due
};

// Marks the frames that may hold speech, and gives their level. They come back in order, and all of them after
// finish().
class SpeechDetector {
 public:
  virtual ~SpeechDetector() = default;

  virtual void push(const SoundFrame& frame) = 0;
  virtual void finish() = 0;
  virtual std::optional<SoundFrame> pop() = 0;
};

}  // namespace voxmill
