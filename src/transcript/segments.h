#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "transcript/transcript.h"

namespace voxmill {

// A pause of this length ends a segment, whatever the punctuation.
inline constexpr double kSegmentPauseSeconds = 1.5;

// A sentence, or the part of one between long pauses, line breaks or changes of speaker.
struct Segment {
  double start = 0;
  double end = 0;
  std::string text;
  int channel = 0;
  std::span<const Word> words;

  int label() const { return words.front().label(); }
};

bool ends_sentence(std::string_view word);

// Whether they differ at most in ASCII's capitals and punctuation.
bool are_same_word(const Word& a, const Word& b);

// The words, joined by spaces where their script has them, or by their line breaks. None comes before the first.
std::string text_of(std::span<const Word> words);

// Every word is in exactly one segment, in order. The segments refer to the words.
std::vector<Segment> segments_of(std::span<const Word> words);

}  // namespace voxmill
