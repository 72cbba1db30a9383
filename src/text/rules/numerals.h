#pragma once

#include <span>
#include <vector>

#include "transcript/transcript.h"

namespace voxmill {

// Writes the numbers among one channel's English words in digits, in one style whether the model wrote words or digits.
// docs/reference/numbers.md has the style. What may be one number or two stays as it is, with a warning.
std::vector<Word> with_numerals(std::span<const Word> words, std::vector<Warning>* warnings = nullptr);

}  // namespace voxmill
