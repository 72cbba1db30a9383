#pragma once

#include <vector>

#include "transcript/transcript.h"

namespace voxmill {

// Appends `later`, which was heard from before `cut`, to `words`, which were heard until after it. What both hold is
// kept once, and times stay in order.
void splice(std::vector<Word>& words, std::vector<Word> later, double cut);

// Joins the words of channels that were transcribed apart, segment by segment in the order in which those start,
// and without their echoes of each other.
std::vector<Word> merge_channels(std::vector<std::vector<Word>> channels, std::vector<Warning>& warnings);

// Gives all the words as those of one channel, still in their turns.
void fold_channels(Transcript& transcript);

}  // namespace voxmill
