#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "transcript/transcript.h"

namespace voxmill {

// A pause of this length ends a segment, whatever the punctuation.
inline constexpr double kSegmentPauseSeconds = 1.5;

// A sentence, or the part of one between long pauses.
struct Segment {
  double start = 0;
  double end = 0;
  std::string text;
  int channel = 0;
};

bool ends_sentence(std::string_view word);

// The words, joined by spaces where their script has them.
std::string text_of(std::span<const Word> words);

// Every word is in exactly one segment, in order.
std::vector<Segment> segments_of(std::span<const Word> words);

}  // namespace voxmill
