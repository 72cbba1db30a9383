#pragma once

#include "speech/voice_meter.h"

namespace voxmill {

// Silero VAD finds the voices, with faint sound turned up for it. It misses whispers and the edges of words, so the
// level of the sound gives a second opinion, except in music.
class VoiceDetector final : public SpeechDetector, FrameWindow {
 public:
  explicit VoiceDetector(const VoiceModel& model);

  // Frames come back up to 40 s late.
  void push(const SoundFrame& frame) override;
  void push_measured(const SoundFrame& frame) override;
  void finish() override;
  std::optional<SoundFrame> pop() override;

 private:
  void take_measured();
  float loudest_voice(std::int64_t frame) const;  // lately

  bool is_voice(std::int64_t frame) const;
  bool is_masked_voice(std::int64_t frame) const;
  bool is_edge_of_voice(std::int64_t frame) const;
  bool suits_faint_speaker(std::int64_t frame) const;
  bool is_whispered(std::int64_t frame) const;
  bool is_music(std::int64_t frame) const;

  VoiceMeter meter_;
  SoundGate gate_;
  std::int64_t next_number_ = 0;
  bool finished_ = false;
};

}  // namespace voxmill
