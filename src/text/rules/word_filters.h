#pragma once

// Both are for English.

#include <vector>

#include "transcript/transcript.h"

namespace voxmill {

// Without "uh" and "um". An answer such as "uh huh" stays.
std::vector<Word> without_fillers(std::vector<Word> words);

// Each swear word becomes "****".
void mask_profanity(std::vector<Word>& words);

}  // namespace voxmill
