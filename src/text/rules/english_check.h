#pragma once

#include <span>

#include "transcript/transcript.h"

namespace voxmill {

// False if the words, or a stretch of one channel's, are in another script or have another language's common words or
// numbers. It takes evidence to say so: names, terse notes, digits alone and no words at all pass.
bool seems_english(std::span<const Word> words);

}  // namespace voxmill
