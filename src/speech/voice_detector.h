#pragma once

#include <deque>
#include <memory>

#include "speech/energy_detector.h"
#include "speech/voice_model.h"

namespace voxmill {

// Silero VAD finds the voices, with faint sound turned up for it. It misses whispers and the edges of words, so the
// level of the sound gives a second opinion, except in music.
class VoiceDetector final : public SpeechDetector {
 public:
  explicit VoiceDetector(const VoiceModel& model);

  // Frames come back up to 40 s late.
  void push(const SoundFrame& frame) override;
  void finish() override;
  std::optional<SoundFrame> pop() override;

 private:
  // Levels are in decibels.
  struct Features {
    float level = 0;
    float mean_level = 0;
    float peak = 0;  // close by
    float rise = 0;  // above the floor
    float gain = 0;
    float probability = 0;
    bool is_sound = false;
    bool is_note = false;     // sound that holds a pitch, and is no voice
    bool is_whisper = false;  // or other sound with no pitch that is nearly as loud as the voices
  };

  Features& at(std::int64_t frame) { return features_[frame - first_]; }
  const Features& at(std::int64_t frame) const { return features_[frame - first_]; }

  // Those within reach of a frame, as far as the recording goes.
  std::span<const Features> around(std::int64_t frame, int before, int after) const;
  float highest(float Features::*feature, std::int64_t frame, int reach) const;
  int count(bool Features::*feature, std::int64_t frame, int reach) const;
  float loudest_voice(std::int64_t frame) const;  // lately

  void advance();
  void measure(std::int64_t frame);
  void amplify(std::int64_t frame);
  void take(std::span<const float> probabilities);
  void classify(std::int64_t frame);

  bool is_voice(std::int64_t frame) const;
  bool is_masked_voice(std::int64_t frame) const;
  bool is_edge_of_voice(std::int64_t frame) const;
  bool suits_faint_speaker(std::int64_t frame) const;
  bool is_whispered(std::int64_t frame) const;
  bool is_music(std::int64_t frame) const;

  EnergyDetector levels_;
  ThreadTeam team_;
  std::unique_ptr<Executor> executor_;
  silero::Stream silero_;
  std::deque<SoundFrame> waiting_;
  std::vector<Features> features_;

  // How many frames each stage has passed.
  std::int64_t first_ = 0;  // that is still in features_
  std::int64_t judged_ = 0;
  std::int64_t classified_ = 0;
  std::int64_t scored_ = 0;
  std::int64_t amplified_ = 0;
  std::int64_t measured_ = 0;
  std::int64_t pushed_ = 0;
  std::int64_t steps_ = 0;  // of Silero's
  bool finished_ = false;
};

}  // namespace voxmill
