#include "audio/channel_survey.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "audio/channel_mixer.h"
#include "base/matrix.h"

namespace voxmill {
namespace {

constexpr int kSilence = -90;

// Hum and a film's bass channel lie below this, and most of a voice above.
constexpr double kRumbleHertz = 200;

int peak_of(const Envelope& envelope) { return envelope.empty() ? kSilence : std::ranges::max(envelope); }

// Levels are compared, since spaced microphones and codecs leave two channels of one voice few samples in common.
bool are_alike(const Envelope& first, const Envelope& second, bool are_mixed) {
  constexpr int kRange = 30;       // below a channel's peak, in which it counts as sounding
  constexpr int kFarApart = 15;    // beyond the channels' usual difference, which is more than panning gives
  constexpr double kSteady = 1.5;  // a spread of that difference which leaves no room for a second voice
  constexpr double kMostFarApart = 0.02;
  constexpr double kLeastCorrelation = 0.7;

  const int first_peak = peak_of(first);
  const int second_peak = peak_of(second);
  const auto level = [](const Envelope& envelope, std::size_t at, int peak) {
    return std::max(at < envelope.size() ? envelope[at] - peak : kSilence, -kRange - kFarApart);
  };
  const std::size_t windows = std::max(first.size(), second.size());
  double sum_a = 0, sum_b = 0, sum_aa = 0, sum_bb = 0, sum_ab = 0;
  std::vector<int> differences;  // where either sounds
  for (std::size_t at = 0; at < windows; ++at) {
    const int a = level(first, at, first_peak);
    const int b = level(second, at, second_peak);
    if (std::max(a, b) >= -kRange) differences.push_back(a - b);
    sum_a += a;
    sum_b += b;
    sum_aa += a * a;
    sum_bb += b * b;
    sum_ab += a * b;
  }
  const auto count = static_cast<double>(windows);
  const double spread_a = sum_aa - sum_a * sum_a / count;
  const double spread_b = sum_bb - sum_b * sum_b / count;
  const double shared = sum_ab - sum_a * sum_b / count;
  const bool move_together = spread_a + spread_b - 2 * shared <= kSteady * kSteady * count ||
                             shared > kLeastCorrelation * std::sqrt(spread_a * spread_b);

  std::vector<int> sorted = differences;
  std::ranges::sort(sorted);
  const auto is_far = [&](std::size_t at) { return std::abs(differences[at] - sorted[sorted.size() / 2]) > kFarApart; };
  // A single window may only have the edge of a sound that reached one microphone first.
  double far_apart = 0;
  for (std::size_t at = 1; at < differences.size(); ++at) far_apart += is_far(at - 1) && is_far(at) ? 1 : 0;
  // Of two tracks only one is heard, so nothing may be in the other alone.
  return move_together && far_apart <= (are_mixed ? kMostFarApart * static_cast<double>(differences.size()) : 0);
}

}  // namespace

void ChannelSurvey::Channel::go_to_window(std::size_t window) {
  if (window <= envelope.size()) return;
  const double decibels = 10 * std::log10(1e-12 + energy / static_cast<double>(std::max<std::int64_t>(count, 1)));
  envelope.push_back(static_cast<std::int8_t>(std::lround(decibels)));
  envelope.resize(window, kSilence);
  energy = 0;
  count = 0;
}

void ChannelSurvey::add(const AVFrame& frame, double seconds) {
  // Far below hearing, but it keeps a decaying state from becoming subnormal, which is slow.
  constexpr float kTrickle = 1e-15F;
  const double rate = frame.sample_rate;
  const auto follow = static_cast<float>(-std::expm1(-2 * std::numbers::pi * kRumbleHertz / rate));
  channels_.resize(std::max<std::size_t>(channels_.size(), frame.ch_layout.nb_channels));
  for (int number = 0; number < frame.ch_layout.nb_channels; ++number) {
    Channel& channel = channels_[number];
    copy_channel(frame, number, samples_);
    for (std::size_t at = 0; at < samples_.size();) {
      // In whole samples, so that a window does not depend on where a reading began.
      const std::int64_t place = std::llround(seconds * rate) + static_cast<std::int64_t>(at);
      const std::int64_t window = place * kWindowsPerSecond / frame.sample_rate;
      channel.go_to_window(window);
      const std::size_t left = divide_up((window + 1) * frame.sample_rate, kWindowsPerSecond) - place;
      const std::span<const float> part = std::span(samples_).subspan(at, std::min(left, samples_.size() - at));
      float rumble = channel.rumble;
      float energy = 0;
      for (const float sample : part) {
        rumble = (1 - follow) * rumble + (follow * sample + kTrickle);
        energy += (sample - rumble) * (sample - rumble);
      }
      channel.rumble = rumble;
      channel.energy += energy;
      channel.count += std::ssize(part);
      at += part.size();
    }
  }
}

std::vector<Envelope> ChannelSurvey::finish() && {
  std::vector<Envelope> envelopes;
  for (Channel& channel : channels_) {
    channel.go_to_window(channel.envelope.size() + 1);
    envelopes.push_back(std::move(channel.envelope));
  }
  return envelopes;
}

std::vector<std::vector<int>> group_alike(std::span<const Envelope> channels, std::span<const int> tracks) {
  std::vector<std::vector<int>> groups;
  for (int channel = 0; channel < std::ssize(channels); ++channel) {
    if (peak_of(channels[channel]) <= kSilence) continue;
    const auto group = std::ranges::find_if(groups, [&](const std::vector<int>& members) {
      return are_alike(channels[members[0]], channels[channel], tracks[members[0]] == tracks[channel]);
    });
    (group != groups.end() ? *group : groups.emplace_back()).push_back(channel);
  }
  return groups;
}

}  // namespace voxmill
