#include "speech/wordless_speech.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "speech/sound_frame.h"

namespace voxmill {
namespace {

constexpr double kFrameSeconds = 1.0 / SoundFrame::kPerSecond;

// Whether two frames' samples repeat at a pitch of 70 Hz or more. They are judged at 4 kHz.
bool has_pitch(std::span<const float> samples) {
  constexpr int kStep = 4;
  constexpr int kLongestPeriod = 57;
  std::array<double, 2 * SoundFrame::kSamples / kStep> low{};
  for (std::size_t at = 0; at < samples.size(); ++at) low[at / kStep] += samples[at];
  const double mean = std::accumulate(low.begin(), low.end(), 0.0) / low.size();
  for (double& sample : low) sample -= mean;

  const auto product = [&](int first, int second) {
    return std::inner_product(low.begin() + first, low.end() - kLongestPeriod + first, low.begin() + second, 0.0);
  };
  // Rumble resembles itself at every short lag, where a voice first falls out of step.
  bool has_fallen = false;
  const double energy = product(0, 0);
  for (int lag = 1; lag <= kLongestPeriod; ++lag) {
    const double shared = product(0, lag);
    has_fallen |= shared < 0;
    if (has_fallen && shared > 0.75 * std::sqrt(energy * product(lag, lag))) return true;
  }
  return false;
}

// A faint "yes" is too short to tell by its pitch, and a whisper has none.
void add_lone_turns(const Chunk& chunk, TimeSpan gap, std::vector<WordlessSpeech>& found) {
  constexpr double kLeastVoice = 0.1;
  constexpr double kVoiceToWarnOf = 0.3;
  constexpr double kLeastWhisper = 0.8;
  for (double time = gap.start + kFrameSeconds / 2; time < gap.end;) {
    const TimeSpan turn = chunk.times.turn_around(time);
    time = std::max(time, turn.end) + kFrameSeconds / 2;
    if (turn.start + kFrameSeconds < gap.start || turn.end - kFrameSeconds > gap.end) continue;
    const auto seconds_of = [&](const std::vector<bool>& frames) {
      const auto at = [&](double when) {
        return frames.begin() + std::min(std::ssize(frames), std::lround(when / kFrameSeconds));
      };
      return static_cast<double>(std::count(at(turn.start), at(turn.end), true)) * kFrameSeconds;
    };
    const double voice = seconds_of(chunk.voice);
    if (voice >= kLeastVoice || seconds_of(chunk.speech) >= kLeastWhisper)
      found.push_back({turn, turn, true, voice >= kVoiceToWarnOf});
  }
}

}  // namespace

std::vector<WordlessSpeech> find_wordless_speech(const Chunk& chunk, std::span<const Word> words,
                                                 bool times_are_rough) {
  // A word may sound this long before or after its times, and the shortest word has this much voice.
  const double slack = times_are_rough ? 0.4 : 0.25;
  const double least_voice = times_are_rough && !words.empty() ? 0.4 : 0.2;

  const double seconds = static_cast<double>(chunk.speech.size()) * kFrameSeconds;
  const int whole_frames = static_cast<int>(chunk.samples.size() / SoundFrame::kSamples);
  std::vector<WordlessSpeech> found;
  for (std::size_t next = 0; next <= words.size(); ++next) {
    const TimeSpan gap{next > 0 ? words[next - 1].end : 0, next < words.size() ? words[next].start : seconds};
    // What lies past a cut is the neighbour's to hear.
    const double from = std::max(gap.start + (next > 0 ? slack : 0), chunk.overlapped_cut ? kOverlapSeconds : 0);
    const double to =
        std::min(gap.end - (next < words.size() ? slack : 0), seconds - (chunk.overlaps_next ? kOverlapSeconds : 0));

    TimeSpan voice;
    int voiced = 0;
    const int end = std::min(static_cast<int>(to / kFrameSeconds), whole_frames - 1);
    for (int frame = static_cast<int>(from / kFrameSeconds); frame < end; ++frame) {
      constexpr std::size_t kSize = SoundFrame::kSamples;
      if (!chunk.voice[frame] || !has_pitch(std::span(chunk.samples).subspan(frame * kSize, 2 * kSize))) continue;
      if (voiced++ == 0) voice.start = frame * kFrameSeconds;
      voice.end = (frame + 1) * kFrameSeconds;
    }
    if (voiced * kFrameSeconds >= least_voice) {
      found.push_back({gap, voice});
    } else if (!times_are_rough) {
      add_lone_turns(chunk,
                     {std::max(gap.start, chunk.overlapped_cut ? kOverlapSeconds : 0),
                      std::min(gap.end, seconds - (chunk.overlaps_next ? kOverlapSeconds : 0))},
                     found);
    }
  }
  return found;
}

}  // namespace voxmill
