#pragma once

#include <vector>

#include "transcript/transcript.h"

namespace voxmill {

// Appends `later`, which was heard from before `cut`, to `words`, which were heard until after it. What both hold is
// kept once, and times stay in order.
void splice(std::vector<Word>& words, std::vector<Word> later, double cut);

}  // namespace voxmill
