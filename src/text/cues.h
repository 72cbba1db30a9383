#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "transcript/transcript.h"

namespace voxmill {

// A Chinese or Japanese character takes two columns.
inline constexpr int kCueLineColumns = 42;
inline constexpr std::int64_t kLongestCueMilliseconds = 7000;

// What a subtitle shows at one time.
struct Cue {
  std::int64_t start = 0;  // in milliseconds
  std::int64_t end = 0;
  int channel = 0;
  std::vector<std::string> lines;  // one or two
  int voice = 0;
  int label = 0;
};

// In the order of their starts. No cue reaches beyond its segment's words but to be readable, and those of one channel
// never overlap. `indent` columns, at most half a line, stay free at the start of each.
std::vector<Cue> cues_of(std::span<const Word> words, int indent);

}  // namespace voxmill
