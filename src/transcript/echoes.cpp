#include "transcript/echoes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "transcript/segments.h"

namespace voxmill {
namespace {

// Echoes are told by their words, which survive a codec, a gain or an inversion where samples do not.
constexpr double kSameMomentSeconds = 0.25;
constexpr double kRepeatedShare = 0.6;

// Two people do say "Thank you, bye" at once. Between channels that mostly agree, one word is enough.
constexpr std::size_t kLeastRepeatedWords = 4;

// In decibels. Two hearings give a word different borders, and so somewhat different levels.
constexpr float kAlike = 3;
constexpr float kClearlyApart = 10;

// Those of `words` that are spoken during `word`, or nearly.
std::span<const Word> beside(const Word& word, std::span<const Word> words) {
  const auto first = std::ranges::lower_bound(words, word.start - kSameMomentSeconds, {}, &Word::end);
  return {first, std::ranges::upper_bound(first, words.end(), word.end + kSameMomentSeconds, {}, &Word::start)};
}

// How much louder the word is than the same one in `other`, if that has it.
std::optional<float> gain_over(const Word& word, std::span<const Word> other) {
  const std::span<const Word> near = beside(word, other);
  const auto same = std::ranges::find_if(near, [&](const Word& one) { return are_same_word(word, one); });
  return same != near.end() ? std::optional(word.decibels - same->decibels) : std::nullopt;
}

// The median gain, if `other` repeats most of the words and at least `least`.
std::optional<float> usual_gain(std::span<const Word> words, std::span<const Word> other, std::size_t least) {
  std::vector<float> gains;
  for (const Word& word : words) {
    if (const std::optional<float> gain = gain_over(word, other)) gains.push_back(*gain);
  }
  if (gains.size() < least || static_cast<double>(gains.size()) < kRepeatedShare * static_cast<double>(words.size())) {
    return std::nullopt;
  }
  std::ranges::sort(gains);
  return gains[gains.size() / 2];
}

// For a word of a repeated sentence. That may also hold its channel's own words, which stand out by their level.
bool is_echo(const Word& word, std::span<const Word> other, float sentence_gain, float most_gain) {
  if (const std::optional<float> gain = gain_over(word, other)) {
    return (std::abs(*gain - sentence_gain) > kClearlyApart ? *gain : sentence_gain) <= most_gain;
  }
  return sentence_gain <= most_gain && std::ranges::any_of(beside(word, other), [&](const Word& source) {
           return word.decibels - source.decibels < sentence_gain + kClearlyApart;
         });
}

// Returns whether any word went.
bool drop_echo(std::vector<Word>& channel, std::span<const Word> other, bool are_twins, float most_gain) {
  std::vector<Word> kept;
  for (const Segment& sentence : segments_of(channel)) {
    const std::optional<float> gain = usual_gain(sentence.words, other, are_twins ? 1 : kLeastRepeatedWords);
    for (const Word& word : sentence.words) {
      const bool goes = gain ? is_echo(word, other, *gain, most_gain)
                             : are_twins && gain_over(word, other).value_or(0) < -kClearlyApart;
      if (!goes) kept.push_back(word);
    }
  }
  channel.swap(kept);
  return channel.size() < kept.size();
}

float level_of(std::span<const Word> words, double quantile) {
  std::vector<float> levels;
  levels.reserve(words.size());
  for (const Word& word : words) levels.push_back(word.decibels);
  std::ranges::sort(levels);
  return levels[static_cast<std::size_t>(quantile * static_cast<double>(levels.size()))];
}

// A line or a room returns the other side late, faint and garbled. A faint sentence is that if it follows the other
// side's words, and either repeats them or is mostly guesswork.
void drop_faint_echo(std::vector<Word>& channel, std::span<const Word> other, std::vector<Warning>& warnings) {
  constexpr float kBelowOwnVoice = 17;
  constexpr float kBelowSource = 25;  // for a channel that holds nothing but the echo
  constexpr double kLatest = 1.2;
  constexpr double kGuesswork = 0.6;
  if (channel.empty()) return;
  const float own_voice = level_of(channel, 0.75);
  std::vector<Word> kept;
  for (const Segment& sentence : segments_of(channel)) {
    const std::span<const Word> source = beside({.start = sentence.start - kLatest, .end = sentence.end}, other);
    double confidence = 0;
    double repeated = 0;
    for (const Word& word : sentence.words) {
      confidence += word.confidence;
      repeated += std::ranges::any_of(source, [&](const Word& said) { return are_same_word(word, said); }) ? 1 : 0;
    }
    const auto count = static_cast<double>(sentence.words.size());
    const float level = level_of(sentence.words, 0.4);
    const bool is_faint = !source.empty() && level < own_voice - kBelowOwnVoice;
    const bool is_copy =
        count >= kLeastRepeatedWords && !source.empty() && level < level_of(source, 0.4) - kBelowSource;
    const bool repeats = count > 1 && repeated >= kRepeatedShare * count;
    if ((is_faint && (repeats || confidence < kGuesswork * count)) || (is_copy && repeats)) {
      warnings.push_back({"echo", "faint speech was taken for an echo of another channel, and left out", sentence.start,
                          sentence.end, sentence.channel});
    } else {
      kept.insert(kept.end(), sentence.words.begin(), sentence.words.end());
    }
  }
  channel.swap(kept);
}

}  // namespace

void drop_echoes(std::vector<std::vector<Word>>& channels, std::vector<Warning>& warnings) {
  for (std::size_t later = 1; later < channels.size(); ++later) {
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      std::vector<Word>& first = channels[earlier];
      std::vector<Word>& second = channels[later];
      const bool are_twins = usual_gain(first, second, 1) || usual_gain(second, first, 1);
      // One after the other, so that no word goes from both.
      const bool second_lost = drop_echo(second, first, are_twins, kAlike);
      const bool first_lost = drop_echo(first, second, are_twins, -kAlike);
      drop_faint_echo(second, first, warnings);
      drop_faint_echo(first, second, warnings);
      if (!first_lost && !second_lost) continue;
      warnings.push_back({"twin_channels", fmt::format("channels {} and {} repeat each other, so what both hold is "
                                                       "given once",
                                                       earlier, later)});
    }
  }
}

}  // namespace voxmill
