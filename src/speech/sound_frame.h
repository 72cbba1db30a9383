#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>

namespace voxmill {

// 20 ms of a recording. Only the last may be shorter.
struct SoundFrame {
  static constexpr int kSamples = 320;
  static constexpr int kPerSecond = 50;

  // What the sound close by tells of it. Levels are in decibels.
  struct Measures {
    float power = 0;        // by which it is sound, if that is more than an idle line's; none if it is not
    float later_power = 0;  // the most of the frames that came to the meter since the one before left it
    float level = 0;
    float mean_level = 0;
    float peak = 0;
    float rise = 0;  // above the floor
    float gain = 0;
    float probability = 0;
    bool is_sound = false;
    bool is_note = false;     // sound that holds a pitch, and is no voice
    bool is_whisper = false;  // or other sound with no pitch that is nearly as loud as the voices

    bool operator==(const Measures&) const = default;
  };

  std::array<float, kSamples> samples{};
  int count = 0;
  std::int64_t number = 0;  // in the recording
  float decibels = 0;       // of full scale
  bool is_tone = false;
  bool is_sound = false;   // it rises above the noise, and is no tone
  bool is_speech = false;  // it may be, so the model must hear it
  bool is_voice = false;   // surely enough that words are due
  Measures measures;

  bool operator==(const SoundFrame&) const = default;
};

// Puts samples into frames.
class Framer {
 public:
  explicit Framer(std::int64_t first_number = 0) { filling_.number = first_number; }

  // Both call take(frame) for each that is complete.
  template <typename Take>
  void push(std::span<const float> samples, const Take& take) {
    // Float files may hold anything. This is far above any real level, and far below an overflow in the features.
    static constexpr float kLoudest = 65536;
    while (!samples.empty()) {
      const auto part = samples.first(std::min<std::size_t>(samples.size(), SoundFrame::kSamples - filling_.count));
      std::ranges::transform(part, filling_.samples.begin() + filling_.count,
                             [](float sample) { return std::min(std::max(sample, -kLoudest), kLoudest); });
      filling_.count += static_cast<int>(part.size());
      samples = samples.subspan(part.size());
      if (filling_.count == SoundFrame::kSamples) finish(take);
    }
  }

  template <typename Take>
  void finish(const Take& take) {
    if (filling_.count == 0) return;
    take(filling_);
    filling_.count = 0;
    ++filling_.number;
  }

  void skip(std::int64_t frames) { filling_.number += frames; }

 private:
  SoundFrame filling_;
};

// Marks the frames that may hold speech, and gives their level. They come back in order, and all of them after
// finish().
class SpeechDetector {
 public:
  virtual ~SpeechDetector() = default;

  virtual void push(const SoundFrame& frame) = 0;

  // In place of push(), a frame that a VoiceMeter has measured. If frames are pushed later, they start again from the
  // first, and those that were given here are passed over.
  virtual void push_measured(const SoundFrame& frame) { push(frame); }

  virtual void finish() = 0;
  virtual std::optional<SoundFrame> pop() = 0;
};

}  // namespace voxmill
