#pragma once

#include <span>
#include <vector>

#include "transcript/transcript.h"

namespace voxmill {

// Turns one channel's spoken English commands ("comma", "new paragraph") into marks and line breaks, in place of the
// model's own marks around them. Words keep their times; two that a hyphen or a slash joins become one.
// What may be a word stays one, with a warning.
std::vector<Word> with_dictation(std::span<const Word> words, std::vector<Warning>* warnings = nullptr);

}  // namespace voxmill
