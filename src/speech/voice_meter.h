#pragma once

#include <memory>

#include "speech/energy_detector.h"
#include "speech/frame_window.h"
#include "speech/voice_model.h"

namespace voxmill {

// The costly half of the voice detector, which fills in the frames' measures. Those depend only on the sound within a
// few seconds and on where Silero's periods start. So several meters can each take a part of a recording.
class VoiceMeter : FrameWindow {
 public:
  // In frames, on each side.
  static constexpr int kFloorReach = 75;

  explicit VoiceMeter(const VoiceModel& model);

  // Frames come back up to 40 s late.
  void push(const SoundFrame& frame);
  void finish();
  std::optional<SoundFrame> pop();

 private:
  void advance();
  void measure(std::int64_t frame);
  void amplify(std::int64_t frame);
  void take(std::span<const float> probabilities);
  void classify(std::int64_t frame);

  EnergyDetector levels_;
  ThreadTeam team_;
  std::unique_ptr<Executor> executor_;
  silero::Stream silero_;

  // How many frames each stage has passed.
  std::int64_t classified_ = 0;
  std::int64_t scored_ = 0;
  std::int64_t amplified_ = 0;
  std::int64_t measured_ = 0;
  std::int64_t steps_ = 0;  // of Silero's
  bool finished_ = false;
};

}  // namespace voxmill
