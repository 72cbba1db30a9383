#include "speech/cut_ending.h"

#include <algorithm>
#include <span>

#include "speech/sound_frame.h"

namespace voxmill {
namespace {

// A word that ends by itself fades.
bool stops_in_speech(const Chunk& chunk) {
  constexpr float kFaded = 20;
  const auto last = [&](std::size_t frames) {
    return std::ranges::max(std::span(chunk.decibels).last(std::min(frames, chunk.decibels.size())));
  };
  return chunk.ends_recording && chunk.speech.back() && last(4) > last(SoundFrame::kPerSecond) - kFaded;
}

}  // namespace

std::optional<double> drop_invented_ending(std::vector<Word>& words, const Chunk& chunk) {
  constexpr double kLastSeconds = 0.75;
  // A guess starts with a word below the first confidence. What follows from it comes more easily.
  constexpr float kGuess = 0.5F;
  constexpr float kFollowsGuess = 0.7F;
  constexpr float kHalfHeard = 0.3F;
  if (!stops_in_speech(chunk)) return std::nullopt;

  const double from = static_cast<double>(chunk.speech.size()) / SoundFrame::kPerSecond - kLastSeconds;
  auto first = words.end();
  while (first != words.begin() && first[-1].start >= from && first[-1].confidence < kFollowsGuess) --first;
  first = std::find_if(first, words.end(), [](const Word& word) { return word.confidence < kGuess; });
  // A single word may be the one that was cut, or a rare name.
  if (words.end() - first < 2) return std::nullopt;
  if (first->confidence >= kHalfHeard) ++first;
  const double start = first->start;
  words.erase(first, words.end());
  return start;
}

}  // namespace voxmill
