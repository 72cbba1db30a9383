#pragma once

// Tells dictation's commands from the same words in their ordinary sense, as in "colon cancer".

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "transcript/transcript.h"

namespace voxmill {

struct SpokenCommand {
  enum class Kind {
    stop,     // a capital follows it
    pause,    // as a comma
    opening,  // of a quote or brackets
    closing,
    joint,  // makes one word of two
    dash,
    line,  // its mark is the line breaks
  };

  Kind kind = Kind::stop;
  std::string_view mark;
  std::size_t first = 0;  // of the words that say it
  std::size_t end = 0;
  bool is_doubtful = false;  // it may as well be a word
};

// In order, and none overlaps another.
std::vector<SpokenCommand> spoken_commands_in(std::span<const Word> words);

}  // namespace voxmill
