#pragma once

#include <array>
#include <deque>
#include <optional>
#include <span>

#include "speech/tone_detector.h"

namespace voxmill {

// Tells sound from an idle line, by the loudest that the recording has been so far.
class SoundGate {
 public:
  // It must be given every frame in turn.
  bool is_sound(const SoundFrame::Measures& measures);

 private:
  float loudest_ = 0;
};

// Marks the frames that may hold speech: those that rise above the noise floor around them in some band, and are no
// tone or click. It compares with the floor and not with louder speech, so a quiet speaker counts as much as a loud
// one.
class EnergyDetector final : public SpeechDetector {
 public:
  // Below this, a frame holds at most the last bit of 16.
  static constexpr float kInaudibleDecibels = -90;

  static constexpr float kInaudiblePower = 1e-9F;

  // Frames come back 1.5 s late.
  void push(const SoundFrame& frame) override;
  void finish() override { finished_ = true; }
  std::optional<SoundFrame> pop() override;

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

  // The mean of the last few frames, and the same without what a click adds to it.
  struct Smoothed {
    Powers mean{}, lasting{};
    ToneDetector::Fit tone;
  };

  void smooth(const Powers& powers);
  void mark_tones();

  Filters filters_;
  ToneDetector tones_;
  int frames_after_tone_ = 0;  // that are yet to be marked
  std::deque<SoundFrame> waiting_;
  std::deque<Powers> recent_;      // of the last few frames
  std::deque<Smoothed> smoothed_;  // of the waiting frames, and of those just before them
  float later_power_ = 0;
  SoundGate gate_;
  bool finished_ = false;
};

}  // namespace voxmill
