#include "speech/word_times.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "speech/number_words.h"
#include "speech/sample_source.h"
#include "speech/sound_frame.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

// All in seconds.
constexpr double kFrame = 1.0 / SoundFrame::kPerSecond;
constexpr double kShortestPause = 0.2;  // the closure of a stop is shorter
constexpr double kLeadIn = 0.06;        // a word's faint edges
constexpr double kLeadOut = 0.04;
constexpr double kFurthestMove = 0.6;
constexpr double kShortestWord = 0.1;

struct Pause {
  TimeSpan span;
  double removed = 0;  // from its midst; no word can then lie in it
};

std::vector<Pause> pauses_in(const Chunk& chunk) {
  constexpr int kNear = SoundFrame::kPerSecond;
  constexpr float kBelowVoice = 35;  // dB; breath and a room's echo count as a pause
  const int frames = static_cast<int>(chunk.decibels.size());
  const auto is_quiet = [&](int frame) {
    if (!chunk.speech[frame]) return true;
    // A loud turn beyond a join says nothing of a faint one.
    const TimeSpan stretch = chunk.times.stretch_around((frame + 0.5) * kFrame);
    const auto levels = chunk.decibels.begin();
    const int first = std::max(frame - kNear, static_cast<int>(std::lround(stretch.start / kFrame)));
    const int end = std::min(frame + kNear, static_cast<int>(std::lround(stretch.end / kFrame)));
    return levels[frame] + kBelowVoice < *std::max_element(levels + first, levels + std::max(frame + 1, end));
  };
  std::vector<Pause> pauses;
  for (int first = 0, end = 0; first < frames; first = ++end) {
    while (end < frames && is_quiet(end)) ++end;
    const TimeSpan span{first * kFrame, end * kFrame};
    const bool is_at_edge = first == 0 || end == frames;
    const double removed = chunk.times.removed_in(span);
    if (span.length() >= (is_at_edge || removed > 0 ? kFrame : kShortestPause) - kFrame / 2) {
      pauses.push_back({span, removed});
    }
  }
  return pauses;
}

// The model's mark after a word is worth this many seconds of moving words.
double bonus_of_mark(const Word& word) {
  if (ends_sentence(word.text)) return 0.5;
  return word.text.ends_with(',') ? 0.15 : 0;
}

bool is_within_figure(TimeSpan pause, std::span<const Word> words) {
  return std::ranges::any_of(words, [&](const Word& word) {
    return word.start + kShortestPause < pause.start && pause.end + kShortestPause < word.end && is_figure(word);
  });
}

// How many words come before the pause. None if words seem to lie in it, as a faint speaker's do.
std::optional<std::size_t> words_before(const Pause& pause, std::span<const Word> words, std::size_t least) {
  const auto anchor = [](const Word& word) {
    return is_figure(word) ? word.middle() : std::min(word.start + 0.15, word.middle());
  };
  double moved = 0;
  for (const Word& word : words) moved += std::max(0.0, pause.span.end - anchor(word));
  std::optional<std::size_t> best;
  double cheapest = std::numeric_limits<double>::infinity();
  for (std::size_t count = 0; count <= words.size(); ++count) {
    const double cost = moved - (count > 0 ? bonus_of_mark(words[count - 1]) : bonus_of_mark({"."}));
    if (count >= least && cost < cheapest && (moved <= kFurthestMove || pause.removed > 0)) {
      cheapest = cost;
      best = count;
    }
    if (count == words.size()) break;
    const double time = anchor(words[count]);
    moved += std::max(0.0, time - pause.span.start) - std::max(0.0, pause.span.end - time);
  }
  return best;
}

// Words between two pauses, or the ends of the chunk. Sound from over `most_lateness` before the first is not its own.
void fit_between(std::span<Word> words, TimeSpan sound, double most_lateness, bool precedes_pause) {
  if (words.empty()) return;
  if (words.front().start - sound.start <= most_lateness) words.front().start = sound.start;
  if (precedes_pause && sound.end - words.back().end <= kFurthestMove) words.back().end = sound.end;
  const double least = std::min(kShortestWord, sound.length() / static_cast<double>(words.size()));
  double earliest = sound.start;
  for (std::size_t at = 0; at < words.size(); ++at) {
    Word& word = words[at];
    const double latest = sound.end - least * static_cast<double>(words.size() - at - 1);
    word.start = std::min(std::max(word.start, earliest), std::max(earliest, latest - least));
    earliest = word.end = std::max(word.start, std::min(std::max(word.end, word.start + least), latest));
  }
  // So that a gap between two words is a real one.
  for (std::size_t next = 1; next < words.size(); ++next) {
    if (words[next].start - words[next - 1].end <= 2 * kShortestPause) words[next - 1].end = words[next].start;
  }
}

}  // namespace

void hold_to_turns(std::span<Word> words, const Chunk& chunk) {
  std::vector<Word> fitted(words.begin(), words.end());
  fit_to_sound(fitted, chunk, false);
  for (std::size_t at = 0; at < words.size(); ++at) {
    // The sound of a number may go on in the next turn.
    if (digits_in(words[at]) > 1) continue;
    const TimeSpan turn = chunk.times.turn_around(fitted[at].middle());
    if (words[at].start >= turn.start && words[at].end <= turn.end) continue;
    words[at].start =
        std::max(std::clamp(words[at].start, turn.start, fitted[at].middle()), at > 0 ? words[at - 1].start : 0);
    words[at].end = std::max(words[at].start, std::clamp(words[at].end, fitted[at].middle(), turn.end));
  }
}

void fit_to_sound(std::span<Word> words, const Chunk& chunk, bool times_are_rough) {
  const double seconds = static_cast<double>(chunk.samples.size()) / SampleSource::kSampleRate;
  std::vector<std::pair<TimeSpan, std::size_t>> placed;
  for (const Pause& pause : pauses_in(chunk)) {
    if (pause.removed < kLongPauseSeconds && is_within_figure(pause.span, words)) continue;
    const std::size_t least = placed.empty() ? 0 : placed.back().second;
    const std::optional<std::size_t> count = words_before(pause, words, least);
    // No word can lie before the chunk's start or after its end.
    if (!count || (pause.span.start == 0 && *count > 0) || (pause.span.end >= seconds && *count < words.size()))
      continue;
    placed.emplace_back(pause.span, *count);
  }
  // Rough times start early, if anything.
  const double most_lateness = times_are_rough ? 0.1 : 0.35;
  std::size_t first = 0;
  std::optional<double> sound_start;
  for (const auto& [pause, count] : placed) {
    const TimeSpan sound{sound_start.value_or(0), std::min(pause.start + kLeadOut, seconds)};
    fit_between(words.subspan(first, count - first), sound, sound_start ? most_lateness : 0, true);
    first = count;
    sound_start = std::clamp(pause.end - kLeadIn, 0.0, seconds);
  }
  fit_between(words.subspan(first), {sound_start.value_or(0), seconds}, sound_start ? most_lateness : 0, false);
}

}  // namespace voxmill
