#pragma once

// The rule of `--redact numbers`. Both take a whole transcript whose channels are merged by turn.

#include <span>
#include <vector>

#include "transcript/transcript.h"

namespace voxmill {

// Whether each word is part of a number where it stands: "oh" and "for" are beside digits, and "one moment" is not.
std::vector<bool> number_words_in(std::vector<const Word*> words);

// Whether each is in a run of three or more digits, spoken in English or written. A run goes on across pauses and
// interjections, which are no part of it.
std::vector<bool> words_in_digit_runs(std::span<const Word> words);

}  // namespace voxmill
