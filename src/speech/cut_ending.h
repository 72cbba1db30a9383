#pragma once

#include <optional>
#include <vector>

#include "speech/chunk.h"

namespace voxmill {

// Where a recording stops in the middle of speech, a model finishes the sentence by guessing. This drops those
// guesses, and returns when they began. Times count from the chunk's start.
std::optional<double> drop_invented_ending(std::vector<Word>& words, const Chunk& chunk);

}  // namespace voxmill
