#include "transcript/turns.h"

#include <fmt/core.h>

#include <algorithm>

#include "transcript/segments.h"

namespace voxmill {
namespace {

// Twins are told by their words, which survive a codec, a gain, an inversion or an echo where samples do not.
constexpr double kSameMomentSeconds = 0.25;
constexpr double kTwinShare = 0.6;

// Between twins the earlier channel stands, unless it is the fainter copy.
constexpr double kClearlySurer = 1.1;

// Those of `words` that are spoken during `word`, or nearly.
std::span<const Word> beside(const Word& word, std::span<const Word> words) {
  const auto first = std::ranges::lower_bound(words, word.start - kSameMomentSeconds, {}, &Word::end);
  return {first, std::ranges::upper_bound(first, words.end(), word.end + kSameMomentSeconds, {}, &Word::start)};
}

bool repeats(std::span<const Word> copy, std::span<const Word> original) {
  const auto repeated = std::ranges::count_if(copy, [&](const Word& word) {
    return std::ranges::any_of(beside(word, original), [&](const Word& other) { return are_same_word(word, other); });
  });
  return repeated > 0 && static_cast<double>(repeated) >= kTwinShare * static_cast<double>(copy.size());
}

double total_confidence(std::span<const Word> words) {
  double total = 0;
  for (const Word& word : words) total += word.confidence;
  return total;
}

void drop_twins(std::vector<std::vector<Word>>& channels, std::vector<Warning>& warnings) {
  for (std::size_t later = 1; later < channels.size(); ++later) {
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      const bool later_stands = total_confidence(channels[later]) > kClearlySurer * total_confidence(channels[earlier]);
      const auto [original, copy] = later_stands ? std::pair(later, earlier) : std::pair(earlier, later);
      if (!repeats(channels[copy], channels[original])) continue;
      const std::span<const Word> kept = channels[original];
      std::erase_if(channels[copy], [&](const Word& word) { return !beside(word, kept).empty(); });
      warnings.push_back({"twin_channels", fmt::format("channel {} repeats channel {}, so what both hold is given once",
                                                       copy, original)});
    }
  }
}

}  // namespace

std::vector<Word> merge_channels(std::vector<std::vector<Word>> channels, std::vector<Warning>& warnings) {
  if (channels.size() == 1) return std::move(channels.front());
  drop_twins(channels, warnings);
  std::vector<std::span<const Word>> segments;
  for (const std::vector<Word>& channel : channels) {
    for (const Segment& segment : segments_of(channel)) segments.push_back(segment.words);
  }
  std::ranges::stable_sort(segments, {}, [](std::span<const Word> segment) { return segment.front().start; });
  std::vector<Word> words;
  for (const std::span<const Word> segment : segments) words.insert(words.end(), segment.begin(), segment.end());
  return words;
}

}  // namespace voxmill
