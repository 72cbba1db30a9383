#pragma once

#include <span>
#include <vector>

#include "transcript/transcript.h"

namespace voxmill {

// Writes the numbers among one channel's English words in digits, in one style whether the model wrote words or digits.
// docs/numbers.md has the style.
std::vector<Word> with_numerals(std::span<const Word> words);

}  // namespace voxmill
