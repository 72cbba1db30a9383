#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "transcript/transcript.h"

namespace voxmill::parakeet {

struct Token {
  int id = 0;
  double start = 0;
  double end = 0;
  float log_probability = 0;
};

// With a space in place of the mark of a word's start.
std::string spaced(std::string_view piece);

// A word runs from its first spoken token to its last, and is as sure as the least sure of them. Punctuation takes no
// time, because the model often writes it only after the pause that follows.
std::vector<Word> words_of(std::span<const Token> tokens, std::span<const std::string> pieces);

// A vocabulary lacks a few letters and most marks, and the model writes one token for them all, whose piece is empty.
// This gives each such piece the letter that its neighbours call for, or U+FFFD inside a word if they name none.
void fill_in_unknown_letters(std::span<std::string> pieces);

}  // namespace voxmill::parakeet
