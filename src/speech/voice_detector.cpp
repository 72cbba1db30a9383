#include "speech/voice_detector.h"

#include <algorithm>
#include <cmath>

namespace voxmill {
namespace {

// In frames.
constexpr int kMusicReach = 75;                       // on each side
constexpr int kMemory = 30 * SoundFrame::kPerSecond;  // before only

// Silero's probabilities.
constexpr float kLikelyVoice = 0.5F;
constexpr float kSureVoice = 0.8F;

}  // namespace

VoiceDetector::VoiceDetector(const VoiceModel& model) : FrameWindow(kMemory), meter_(model) {}

void VoiceDetector::push(const SoundFrame& frame) {
  meter_.push(frame);
  take_measured();
}

void VoiceDetector::finish() {
  meter_.finish();
  take_measured();
  finished_ = true;
}

void VoiceDetector::take_measured() {
  while (const std::optional<SoundFrame> frame = meter_.pop()) push_measured(*frame);
}

void VoiceDetector::push_measured(const SoundFrame& frame) {
  constexpr float kWhisperBelowVoices = 32;  // breath and rustle are fainter
  if (frame.number < next_number_) return;
  next_number_ = frame.number + 1;
  enter(frame);
  Measures& own = at(entered() - 1);
  own.is_sound = gate_.is_sound(own);
  own.is_note = own.is_note && own.is_sound;
  own.is_whisper = own.is_whisper && own.is_sound && own.peak > loudest_voice(entered() - 1) - kWhisperBelowVoices;
}

float VoiceDetector::loudest_voice(std::int64_t frame) const {
  float level = EnergyDetector::kInaudibleDecibels;
  for (const Measures& near : around(frame, kMemory, 0)) {
    if (near.probability > kSureVoice) level = std::max(level, near.level);
  }
  return level;
}

// Silero is slow to let go of a voice.
bool VoiceDetector::is_voice(std::int64_t frame) const {
  constexpr float kHushBelowPeak = 15;
  const Measures& own = at(frame);
  const bool is_hushed = count(&Measures::is_sound, frame + 1, 1) == 0 && own.level < own.peak - kHushBelowPeak;
  return own.probability > kLikelyVoice && !is_hushed;
}

// Under noise or music the level hardly falls between words, and Silero is less sure of them.
bool VoiceDetector::is_masked_voice(std::int64_t frame) const {
  constexpr int kMaskedReach = 12;
  constexpr float kMaskedBelowLoudest = 18;
  constexpr float kLeastMeanProbability = 0.15F;
  float sum = 0;
  for (const Measures& near : around(frame, kMaskedReach, kMaskedReach)) sum += near.probability;
  return sum > kLeastMeanProbability * (2 * kMaskedReach + 1) &&
         at(frame).mean_level > highest(&Measures::level, frame, VoiceMeter::kFloorReach) - kMaskedBelowLoudest;
}

// The further a sound rises above the floor, the less sure Silero need be. It is late at a word's start.
bool VoiceDetector::is_edge_of_voice(std::int64_t frame) const {
  constexpr float kLogOddsPerDecibel = 0.15F;
  constexpr float kMostRise = 25;
  constexpr float kLeastLogOdds = 3;
  const Measures& own = at(frame);
  const float best = highest(&Measures::probability, frame + 2, 3);
  const float odds = std::log(best / (1 - best)) + kLogOddsPerDecibel * std::min(own.rise, kMostRise);
  return own.is_sound && (odds > kLeastLogOdds || (odds > 0 && suits_faint_speaker(frame)));
}

// Whether someone far fainter than the others has lately spoken at about this level.
bool VoiceDetector::suits_faint_speaker(std::int64_t frame) const {
  constexpr float kBelowOthers = 20;
  constexpr float kSpread = 15;
  constexpr int kLeastFrames = 10;
  const float faint = loudest_voice(frame) - kBelowOthers;
  return std::ranges::count_if(around(frame, kMemory, kMusicReach), [&](const Measures& near) {
           return near.probability > kSureVoice && near.peak < faint && std::abs(near.peak - at(frame).level) < kSpread;
         }) >= kLeastFrames;
}

// A knock or a click is over sooner.
bool VoiceDetector::is_whispered(std::int64_t frame) const {
  return count(&Measures::is_whisper, frame, 5) > 0 && count(&Measures::is_whisper, frame, 20) >= 12;
}

bool VoiceDetector::is_music(std::int64_t frame) const {
  return 5 * count(&Measures::is_note, frame, kMusicReach) > 2 * kMusicReach;
}

std::optional<SoundFrame> VoiceDetector::pop() {
  const std::int64_t frame = left();
  if (frame + (finished_ ? 0 : kMusicReach) >= entered()) return std::nullopt;
  const bool has_voice = is_voice(frame);
  const bool has_speech =
      has_voice || is_masked_voice(frame) || (!is_music(frame) && (is_edge_of_voice(frame) || is_whispered(frame)));
  SoundFrame sound = leave();
  sound.is_sound = sound.measures.is_sound;
  sound.is_voice = has_voice && sound.measures.probability > kSureVoice;
  sound.is_speech = has_speech;
  return sound;
}

}  // namespace voxmill
