#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "transcript/transcript.h"

namespace voxmill::whisper {

struct Token {
  std::string_view bytes;
  double start = 0;
  double end = 0;
  float log_probability = 0;
};

// Words part at spaces or, in a script that has none, wherever a token starts a character. Punctuation takes no time.
// A word is as sure as the least sure of its spoken tokens.
std::vector<Word> words_of(std::span<const Token> tokens);

}  // namespace voxmill::whisper
