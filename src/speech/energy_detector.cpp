#include "speech/energy_detector.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "speech/sample_source.h"

namespace voxmill {
namespace {

// The floor is the lowest smoothed power within this many frames, before or after.
constexpr std::size_t kReach = 75;
constexpr std::size_t kSmoothingFrames = 5;

// 6.5, 5, 4.5 and 4.5 dB: about what steady noise reaches by chance, which is more in a narrow band.
constexpr std::array kRises = {4.467F, 3.162F, 2.818F, 2.818F};

constexpr float kHumAboveNoise = 10;
constexpr float kRiseOverHum = 4;

// An idle line flickers up to -75 dB of full scale. A recording that is faint throughout has its speech down there, so
// the least power of speech lies 50 dB below the loudest so far, within these bounds.
constexpr float kIdleLinePower = 3.162e-8F;
constexpr float kBelowLoudest = 1e-5F;

}  // namespace

bool SoundGate::is_sound(const SoundFrame::Measures& measures) {
  loudest_ = std::max(loudest_, measures.later_power);
  return measures.power > std::clamp(loudest_ * kBelowLoudest, EnergyDetector::kInaudiblePower, kIdleLinePower);
}

EnergyDetector::Filters::Filters() {
  constexpr std::array<double, kBands> kCentres = {300, 650, 1400, 3000};
  constexpr double kQuality = 1.2;
  for (int band = 0; band < kBands; ++band) {
    const double angle = 2 * std::numbers::pi * kCentres[band] / SampleSource::kSampleRate;
    const double width = std::sin(angle) / (2 * kQuality);
    gain[band] = static_cast<float>(width / (1 + width));
    feedback1[band] = static_cast<float>(2 * std::cos(angle) / (1 + width));
    feedback2[band] = static_cast<float>((width - 1) / (1 + width));
  }
}

EnergyDetector::Powers EnergyDetector::Filters::mean_powers(std::span<const float> samples) {
  // Far below hearing, but it keeps a decaying state from becoming subnormal, which is slow.
  constexpr float kTrickle = 1e-15F;
  Powers powers{};
  Powers first = state1;
  Powers second = state2;
  for (const float sample : samples) {
    for (int band = 0; band < kBands; ++band) {
      const float input = gain[band] * sample;
      const float output = input + first[band];
      first[band] = feedback1[band] * output + second[band];
      second[band] = feedback2[band] * output + (kTrickle - input);
      powers[band] += output * output;
    }
  }
  state1 = first;
  state2 = second;
  for (float& power : powers) power /= static_cast<float>(samples.size());
  return powers;
}

void EnergyDetector::push(const SoundFrame& frame) {
  const Powers powers = filters_.mean_powers(std::span(frame.samples).first(frame.count));
  float total = 0;
  for (const float power : powers) total += power;
  later_power_ = std::max(later_power_, total);
  waiting_.emplace_back(frame).decibels = std::max(kInaudibleDecibels, 10 * std::log10(total));
  smooth(powers);
  mark_tones();
}

void EnergyDetector::smooth(const Powers& powers) {
  // A click fills one or two frames, and so lifts their mean far above their median.
  constexpr float kClickRatio = 4;
  recent_.push_back(powers);
  if (recent_.size() > kSmoothingFrames) recent_.pop_front();
  Smoothed& smoothed = smoothed_.emplace_back();
  for (int band = 0; band < kBands; ++band) {
    std::array<float, kSmoothingFrames> last{};
    std::ranges::transform(recent_, last.begin(), [&](const Powers& one) { return one[band]; });
    for (const float power : last) smoothed.mean[band] += power / static_cast<float>(recent_.size());
    std::ranges::sort(last);
    const float median = last[kSmoothingFrames / 2];
    smoothed.lasting[band] = smoothed.mean[band] > kClickRatio * median ? median : smoothed.mean[band];
  }
}

// A tone starts and stops within a frame, and lingers in the smoothing.
void EnergyDetector::mark_tones() {
  constexpr std::size_t kEdgeFrames = 2;
  smoothed_.back().tone = tones_.fit(waiting_.back());
  if (smoothed_.back().tone.is_tone()) {
    std::for_each_n(waiting_.rbegin(), std::min(waiting_.size(), ToneDetector::kFrames + kEdgeFrames),
                    [](SoundFrame& frame) { frame.is_tone = true; });
    frames_after_tone_ = kEdgeFrames + kSmoothingFrames;
  } else if (frames_after_tone_ > 0) {
    waiting_.back().is_tone = true;
    --frames_after_tone_;
  }
}

std::optional<SoundFrame> EnergyDetector::pop() {
  if (waiting_.empty() || (waiting_.size() <= kReach && !finished_)) return std::nullopt;
  while (smoothed_.size() > waiting_.size() + kReach) smoothed_.pop_front();
  const std::size_t own = smoothed_.size() - waiting_.size();
  Powers floor = smoothed_[own].mean;
  ToneDetector::Fit hum;
  std::for_each_n(smoothed_.begin(), std::min(smoothed_.size(), own + kReach + 1), [&](const Smoothed& near) {
    for (int band = 0; band < kBands; ++band) floor[band] = std::min(floor[band], near.mean[band]);
    hum = {std::min(hum.whole, near.tone.whole), std::min(hum.rest, near.tone.rest)};
  });

  SoundFrame frame = waiting_.front();
  waiting_.pop_front();
  frame.measures.later_power = std::exchange(later_power_, 0);
  float& power = frame.measures.power;
  for (int band = 0; band < kBands; ++band) {
    const float lasting = smoothed_[own].lasting[band];
    if (!frame.is_tone && lasting > kRises[band] * floor[band]) power = std::max(power, lasting);
  }
  // A hum lifts the floor of every band, so a faint voice shows only in what is left without it.
  const ToneDetector::Fit tone = smoothed_[own].tone;
  if (hum.whole > kHumAboveNoise * hum.rest && tone.whole < kRiseOverHum * hum.whole &&
      tone.rest > kRiseOverHum * hum.rest) {
    power = std::max(power, tone.rest);
  }
  frame.is_speech = frame.is_voice = frame.is_sound = gate_.is_sound(frame.measures);
  return frame;
}

}  // namespace voxmill
