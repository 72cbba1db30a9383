#pragma once

// What the text rules share.

#include <span>
#include <string>
#include <string_view>

#include "transcript/transcript.h"

namespace voxmill {

// A word between the quotes, brackets and stops around it. Signs such as $, % and - belong to the core.
struct WordParts {
  std::string_view opening, core, closing;
};

WordParts parts_of(std::string_view text);

// The core with its case folded and its apostrophes straight.
std::string plain_core(const Word& word);

// The text with a capital as its first character.
std::string capitalized(std::string_view text);

bool starts_sentence(const Word& word, std::span<const Word> before);

// One word in the place of several, over all their time and as sure as the least sure.
Word merged(std::span<const Word> words, std::string text);

}  // namespace voxmill
