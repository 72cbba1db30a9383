#include "speech/voice_meter.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace voxmill {
namespace {

// In frames, on each side.
constexpr int kPeakReach = 25;
constexpr int kGainReach = 7;
constexpr int kVoiceReach = 10;
constexpr int kRiseReach = 15;

// Silero's probability.
constexpr float kClearVoice = 0.6F;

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

VoiceMeter::VoiceMeter(const VoiceModel& model)
    : FrameWindow(kFloorReach), executor_(model.backend->make_executor(team_, {})), silero_(model.graphs, *executor_) {}

void VoiceMeter::push(const SoundFrame& frame) {
  levels_.push(frame);
  advance();
}

void VoiceMeter::finish() {
  levels_.finish();
  finished_ = true;
  advance();
}

std::optional<SoundFrame> VoiceMeter::pop() { return left() < classified_ ? std::optional(leave()) : std::nullopt; }

void VoiceMeter::advance() {
  while (const std::optional<SoundFrame> frame = levels_.pop()) {
    enter(*frame);
    Measures& own = at(entered() - 1);
    own.level = frame->decibels;
    const std::span<const Measures> last = around(entered() - 1, 4, 0);
    for (const Measures& each : last) own.mean_level += each.level / static_cast<float>(last.size());
  }
  const auto reach = [&](int frames) { return finished_ ? 0 : frames; };
  while (measured_ + reach(kFloorReach) < entered()) measure(measured_++);
  while (amplified_ + reach(kGainReach) < measured_) amplify(amplified_++);
  if (finished_ && scored_ < entered()) {
    take(silero_.finish());
    scored_ = entered();
  }
  while (classified_ + reach(kVoiceReach) < scored_) classify(classified_++);
}

// Silero misses faint voices, so it hears each part turned up, though not so far that the noise sounds like one.
void VoiceMeter::measure(std::int64_t frame) {
  constexpr float kWantedPeak = -25;
  constexpr float kMostGain = 20;
  constexpr float kLoudestFloor = -55;  // up to which a faint recording gets more
  Measures& own = at(frame);
  const float floor = std::ranges::min(around(frame, kFloorReach, kFloorReach), {}, &Measures::mean_level).mean_level;
  own.peak = highest(&Measures::level, frame, kPeakReach);
  own.gain = std::clamp(kWantedPeak - own.peak, std::min(0.0F, -own.peak), std::max(kMostGain, kLoudestFloor - floor));

  // A click does not lift the median.
  std::array<float, 7> levels{};
  const auto end = std::ranges::transform(around(frame, 3, 3), levels.begin(), &Measures::level).out;
  const auto median = levels.begin() + (end - levels.begin()) / 2;
  std::nth_element(levels.begin(), median, end);
  own.rise = *median - floor;
}

void VoiceMeter::amplify(std::int64_t frame) {
  const auto factor_at = [&](std::int64_t time) {
    const std::span<const Measures> near = around(time, kGainReach, kGainReach - 1);
    float sum = 0;
    for (const Measures& each : near) sum += each.gain;
    return std::pow(10.0F, sum / static_cast<float>(20 * near.size()));
  };
  const float factor = factor_at(frame);
  const float slope = (factor_at(frame + 1) - factor) / SoundFrame::kSamples;
  auto samples = waiting(frame).samples;
  for (int at = 0; at < SoundFrame::kSamples; ++at) samples[at] *= factor + slope * static_cast<float>(at);
  take(silero_.push(std::span(samples).first(waiting(frame).count)));
}

// A frame has the probability of the step that holds its middle.
void VoiceMeter::take(std::span<const float> probabilities) {
  for (const float probability : probabilities) {
    ++steps_;
    while (scored_ < entered() && (2 * scored_ + 1) * SoundFrame::kSamples < 2 * steps_ * silero::kStepSamples) {
      at(scored_++).probability = probability;
    }
  }
}

// Tells what a sound is in which Silero heard no voice.
void VoiceMeter::classify(std::int64_t frame) {
  Measures& own = at(frame);
  if (own.power <= EnergyDetector::kInaudiblePower || highest(&Measures::probability, frame, kVoiceReach) > kClearVoice)
    return;
  LowBand low{};
  float* to = low.data();
  for (std::int64_t next = frame; next < std::min(frame + 4, entered()); ++next) {
    const SoundFrame& sound = waiting(next);
    for (int at = 0; at < sound.count; ++at) to[at / kDecimation] += sound.samples[at];
    to += SoundFrame::kSamples / kDecimation;
  }
  std::adjacent_difference(low.begin(), low.end(), low.begin());
  low[0] = 0;
  own.is_note = is_periodic(low);

  constexpr float kWhisperRise = 14;
  constexpr float kWhisperPeakRise = 25;
  own.is_whisper =
      !own.is_note && own.rise > kWhisperRise && highest(&Measures::rise, frame, kRiseReach) > kWhisperPeakRise;
}

}  // namespace voxmill
