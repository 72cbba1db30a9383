#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>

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
};

// Marks the frames that may hold speech: those that rise above the noise floor around them in some band. It compares
// with the floor and not with louder speech, so a quiet speaker counts as much as a loud one.
class SpeechDetector {
 public:
  // Below this, a frame holds at most the last bit of 16.
  static constexpr float kInaudibleDecibels = -90;

  // Frames come back in order, 1.5 s late, or at once after finish().
  void push(const SoundFrame& frame);
  void finish() { finished_ = true; }
  std::optional<SoundFrame> pop();

 private:
  static constexpr int kBands = 4;
  using Powers = std::array<float, kBands>;

  // A second-order band-pass filter for each band, side by side.
  struct Filters {
    Powers gain, feedback1, feedback2;
    Powers state1{}, state2{};

    Filters();
    Powers mean_powers(std::span<const float> samples);
  };

  Filters filters_;
  std::deque<SoundFrame> waiting_;
  std::deque<Powers> recent_;    // of the last few frames
  std::deque<Powers> smoothed_;  // of the waiting frames, and of those just before them
  float loudest_ = 0;
  bool finished_ = false;
};

}  // namespace voxmill
