#include "transcript/joining.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "transcript/echoes.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

// How far two hearings of one word may differ in time, and how far from the cut both are still sound.
constexpr double kSameWordSeconds = 0.3;
constexpr double kSoundSeconds = 1.1;

// How many of the earlier words to keep, and how many of the later ones to drop.
using Seam = std::pair<std::size_t, std::size_t>;

// After a word that both agree on. Closeness in time counts most, so that a repeated digit is paired with itself.
std::optional<Seam> seam_at_shared_word(std::span<const Word> words, std::span<const Word> later, double cut) {
  std::optional<Seam> best;
  double least = INFINITY;
  for (std::size_t kept = words.size(); kept > 0 && words[kept - 1].middle() > cut - kSoundSeconds; --kept) {
    const Word& word = words[kept - 1];
    for (std::size_t at = 0; at < later.size() && later[at].middle() < cut + kSoundSeconds; ++at) {
      const double apart = std::abs(word.middle() - later[at].middle());
      const double cost = 4 * apart + std::abs(word.middle() - cut);
      if (apart > kSameWordSeconds || cost >= least || !are_same_word(word, later[at])) continue;
      least = cost;
      best = {kept, at + 1};
    }
  }
  return best;
}

// Where one side has no words, the other's stand.
Seam seam_by_time(std::span<const Word> words, std::span<const Word> later, double cut) {
  const auto count_before = [](std::span<const Word> list, double time) -> std::size_t {
    return std::ranges::lower_bound(list, time, {}, &Word::middle) - list.begin();
  };
  const std::size_t kept = count_before(words, std::max(cut, later.front().start));
  return {kept, kept > 0 ? count_before(later, words[kept - 1].end) : 0};
}

}  // namespace

void splice(std::vector<Word>& words, std::vector<Word> later, double cut) {
  if (later.empty()) return;
  const auto [kept, dropped] = seam_at_shared_word(words, later, cut).value_or(seam_by_time(words, later, cut));
  words.resize(kept);
  for (Word& word : std::span(later).subspan(dropped)) {
    if (!words.empty()) word.start = std::max(word.start, words.back().end);
    word.end = std::max(word.end, word.start);
    words.push_back(std::move(word));
  }
}

std::vector<Word> merge_channels(std::vector<std::vector<Word>> channels, std::vector<Warning>& warnings) {
  if (channels.size() == 1) return std::move(channels.front());
  drop_echoes(channels, warnings);
  std::vector<std::span<const Word>> segments;
  for (const std::vector<Word>& channel : channels) {
    for (const Segment& segment : segments_of(channel)) segments.push_back(segment.words);
  }
  std::ranges::stable_sort(segments, {}, [](std::span<const Word> segment) { return segment.front().start; });
  std::vector<Word> words;
  for (const std::span<const Word> segment : segments) words.insert(words.end(), segment.begin(), segment.end());
  return words;
}

void fold_channels(Transcript& transcript) {
  for (Word& word : transcript.words) word.voice = std::exchange(word.channel, 0);
  // Whoever asked for one channel expects what two hold to be given once.
  std::erase_if(transcript.warnings, [](const Warning& warning) { return warning.code == "twin_channels"; });
  transcript.channels = 1;
  transcript.channel_languages = {transcript.language.value_or("")};
}

}  // namespace voxmill
