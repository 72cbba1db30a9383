#pragma once

// What a reader makes of some tokens, and the timed words that come of it.

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "text/rules/numbers/tokens.h"
#include "transcript/transcript.h"

namespace voxmill::numbers {

struct Piece {
  std::size_t length = 1;    // in tokens
  std::string text;          // empty if the tokens stay as they are; a space divides it into words
  bool starts_word = false;  // even in the middle of one, as the "mg" of "500mg" does
};

// Empty if the reader found nothing.
using Phrase = std::vector<Piece>;

// The pieces cover all the tokens, in order.
std::vector<Word> words_of(std::span<const Piece> pieces, std::span<const Token> tokens, std::span<const Word> words);

}  // namespace voxmill::numbers
