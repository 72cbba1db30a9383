#include "speech/voice_detector.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace voxmill {
namespace {

// In frames, on each side.
constexpr int kFloorReach = 75;
constexpr int kPeakReach = 25;
constexpr int kGainReach = 7;
constexpr int kVoiceReach = 10;
constexpr int kMusicReach = 75;
constexpr int kWhisperReach = 15;
constexpr int kMemory = 30 * SoundFrame::kPerSecond;  // before only

// Silero's probabilities.
constexpr float kLikelyVoice = 0.5F;
constexpr float kClearVoice = 0.6F;
constexpr float kSureVoice = 0.8F;

// Four frames at 4 kHz.
constexpr int kDecimation = 4;
using LowBand = std::array<float, 4 * SoundFrame::kSamples / kDecimation>;

// Whether the first half resembles itself 6 to 20 ms later. A whisper's resonances have died away by then.
bool is_periodic(const LowBand& low) {
  constexpr int kShortestLag = 24;
  constexpr int kLags = 56;
  constexpr int kLength = std::tuple_size_v<LowBand> / 2;
  std::array<float, kLags> shared{};
  std::array<float, kLags> later{};
  float earlier = 0;
  for (int at = 0; at < kLength; ++at) {
    earlier += low[at] * low[at];
    for (int lag = 0; lag < kLags; ++lag) {
      const float sample = low[at + kShortestLag + lag];
      shared[lag] += low[at] * sample;
      later[lag] += sample * sample;
    }
  }
  for (int lag = 0; lag < kLags; ++lag) {
    if (shared[lag] > 0.6F * std::sqrt(earlier) * std::sqrt(later[lag])) return true;
  }
  return false;
}

}  // namespace

VoiceDetector::VoiceDetector(const VoiceModel& model)
    : executor_(model.backend->make_executor(team_, {})), silero_(model.graphs, *executor_) {}

std::span<const VoiceDetector::Features> VoiceDetector::around(std::int64_t frame, int before, int after) const {
  return {features_.begin() + (std::max(first_, frame - before) - first_),
          features_.begin() + (std::min(pushed_, frame + after + 1) - first_)};
}

float VoiceDetector::highest(float Features::*feature, std::int64_t frame, int reach) const {
  const std::span<const Features> near = around(frame, reach, reach);
  return (*std::ranges::max_element(near, {}, feature)).*feature;
}

int VoiceDetector::count(bool Features::*feature, std::int64_t frame, int reach) const {
  return static_cast<int>(std::ranges::count_if(around(frame, reach, reach), feature));
}

float VoiceDetector::loudest_voice(std::int64_t frame) const {
  float level = EnergyDetector::kInaudibleDecibels;
  for (const Features& near : around(frame, kMemory, 0)) {
    if (near.probability > kSureVoice) level = std::max(level, near.level);
  }
  return level;
}

void VoiceDetector::push(const SoundFrame& frame) {
  levels_.push(frame);
  advance();
}

void VoiceDetector::finish() {
  levels_.finish();
  finished_ = true;
}

void VoiceDetector::advance() {
  while (const std::optional<SoundFrame> frame = levels_.pop()) {
    waiting_.push_back(*frame);
    features_.push_back({.level = frame->decibels, .is_sound = frame->is_sound});
    const std::span<const Features> last = around(pushed_++, 4, 0);
    for (const Features& each : last) features_.back().mean_level += each.level / static_cast<float>(last.size());
  }
  const auto reach = [&](int frames) { return finished_ ? 0 : frames; };
  while (measured_ + reach(kFloorReach) < pushed_) measure(measured_++);
  while (amplified_ + reach(kGainReach) < measured_) amplify(amplified_++);
  if (finished_ && scored_ < pushed_) {
    take(silero_.finish());
    scored_ = pushed_;
  }
  while (classified_ + reach(kVoiceReach) < scored_) classify(classified_++);
}

// Silero misses faint voices, so it hears each part turned up, though not so far that the noise sounds like one.
void VoiceDetector::measure(std::int64_t frame) {
  constexpr float kWantedPeak = -25;
  constexpr float kMostGain = 20;
  constexpr float kLoudestFloor = -55;  // up to which a faint recording gets more
  Features& own = at(frame);
  const float floor = std::ranges::min(around(frame, kFloorReach, kFloorReach), {}, &Features::mean_level).mean_level;
  own.peak = highest(&Features::level, frame, kPeakReach);
  own.gain = std::clamp(kWantedPeak - own.peak, std::min(0.0F, -own.peak), std::max(kMostGain, kLoudestFloor - floor));

  // A click does not lift the median.
  std::array<float, 7> levels{};
  const auto end = std::ranges::transform(around(frame, 3, 3), levels.begin(), &Features::level).out;
  const auto median = levels.begin() + (end - levels.begin()) / 2;
  std::nth_element(levels.begin(), median, end);
  own.rise = *median - floor;
}

void VoiceDetector::amplify(std::int64_t frame) {
  const auto factor_at = [&](std::int64_t time) {
    const std::span<const Features> near = around(time, kGainReach, kGainReach - 1);
    float sum = 0;
    for (const Features& each : near) sum += each.gain;
    return std::pow(10.0F, sum / static_cast<float>(20 * near.size()));
  };
  const float factor = factor_at(frame);
  const float slope = (factor_at(frame + 1) - factor) / SoundFrame::kSamples;
  auto samples = waiting_[frame - judged_].samples;
  for (int at = 0; at < SoundFrame::kSamples; ++at) samples[at] *= factor + slope * static_cast<float>(at);
  take(silero_.push(std::span(samples).first(waiting_[frame - judged_].count)));
}

// A frame has the probability of the step that holds its middle.
void VoiceDetector::take(std::span<const float> probabilities) {
  for (const float probability : probabilities) {
    ++steps_;
    while (scored_ < pushed_ && (2 * scored_ + 1) * SoundFrame::kSamples < 2 * steps_ * silero::kStepSamples) {
      at(scored_++).probability = probability;
    }
  }
}

// Tells what a sound is in which Silero heard no voice.
void VoiceDetector::classify(std::int64_t frame) {
  Features& own = at(frame);
  if (!own.is_sound || highest(&Features::probability, frame, kVoiceReach) > kClearVoice) return;
  LowBand low{};
  const auto first = waiting_.begin() + (frame - judged_);
  float* to = low.data();
  std::for_each_n(first, std::min<std::ptrdiff_t>(4, waiting_.end() - first), [&](const SoundFrame& sound) {
    for (int at = 0; at < sound.count; ++at) to[at / kDecimation] += sound.samples[at];
    to += SoundFrame::kSamples / kDecimation;
  });
  std::adjacent_difference(low.begin(), low.end(), low.begin());
  low[0] = 0;
  own.is_note = is_periodic(low);

  constexpr float kWhisperRise = 14;
  constexpr float kWhisperPeakRise = 25;
  constexpr float kWhisperBelowVoices = 32;  // breath and rustle are fainter
  if (own.is_note || own.rise <= kWhisperRise || highest(&Features::rise, frame, kWhisperReach) <= kWhisperPeakRise)
    return;
  own.is_whisper = own.peak > loudest_voice(frame) - kWhisperBelowVoices;
}

// Silero is slow to let go of a voice.
bool VoiceDetector::is_voice(std::int64_t frame) const {
  constexpr float kHushBelowPeak = 15;
  const Features& own = at(frame);
  const bool is_hushed = count(&Features::is_sound, frame + 1, 1) == 0 && own.level < own.peak - kHushBelowPeak;
  return own.probability > kLikelyVoice && !is_hushed;
}

// Under noise or music the level hardly falls between words, and Silero is less sure of them.
bool VoiceDetector::is_masked_voice(std::int64_t frame) const {
  constexpr int kMaskedReach = 12;
  constexpr float kMaskedBelowLoudest = 18;
  constexpr float kLeastMeanProbability = 0.15F;
  float sum = 0;
  for (const Features& near : around(frame, kMaskedReach, kMaskedReach)) sum += near.probability;
  return sum > kLeastMeanProbability * (2 * kMaskedReach + 1) &&
         at(frame).mean_level > highest(&Features::level, frame, kFloorReach) - kMaskedBelowLoudest;
}

// The further a sound rises above the floor, the less sure Silero need be. It is late at a word's start.
bool VoiceDetector::is_edge_of_voice(std::int64_t frame) const {
  constexpr float kLogOddsPerDecibel = 0.15F;
  constexpr float kMostRise = 25;
  constexpr float kLeastLogOdds = 3;
  const Features& own = at(frame);
  const float best = highest(&Features::probability, frame + 2, 3);
  const float odds = std::log(best / (1 - best)) + kLogOddsPerDecibel * std::min(own.rise, kMostRise);
  return own.is_sound && (odds > kLeastLogOdds || (odds > 0 && suits_faint_speaker(frame)));
}

// Whether someone far fainter than the others has lately spoken at about this level.
bool VoiceDetector::suits_faint_speaker(std::int64_t frame) const {
  constexpr float kBelowOthers = 20;
  constexpr float kSpread = 15;
  constexpr int kLeastFrames = 10;
  const float faint = loudest_voice(frame) - kBelowOthers;
  return std::ranges::count_if(around(frame, kMemory, kMusicReach), [&](const Features& near) {
           return near.probability > kSureVoice && near.peak < faint && std::abs(near.peak - at(frame).level) < kSpread;
         }) >= kLeastFrames;
}

// A knock or a click is over sooner.
bool VoiceDetector::is_whispered(std::int64_t frame) const {
  return count(&Features::is_whisper, frame, 5) > 0 && count(&Features::is_whisper, frame, 20) >= 12;
}

bool VoiceDetector::is_music(std::int64_t frame) const {
  return 5 * count(&Features::is_note, frame, kMusicReach) > 2 * kMusicReach;
}

std::optional<SoundFrame> VoiceDetector::pop() {
  if (finished_) advance();
  if (judged_ + (finished_ ? 0 : kMusicReach) >= classified_) return std::nullopt;
  SoundFrame sound = waiting_.front();
  waiting_.pop_front();
  const std::int64_t frame = judged_;
  sound.is_voice = is_voice(frame) && at(frame).probability > kSureVoice;
  sound.is_speech = is_voice(frame) || is_masked_voice(frame) ||
                    (!is_music(frame) && (is_edge_of_voice(frame) || is_whispered(frame)));
  if (++judged_ - first_ > std::int64_t{2} * kMemory) {
    features_.erase(features_.begin(), features_.begin() + (judged_ - kMemory - first_));
    first_ = judged_ - kMemory;
  }
  return sound;
}

}  // namespace voxmill
