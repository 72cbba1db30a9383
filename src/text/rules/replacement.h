#pragma once

#include "transcript/phrases.h"
#include "transcript/transcript.h"

namespace voxmill {

// Replaces the listed phrases among one channel's words, the longest first. What it writes is not looked up again.
std::vector<Word> with_replacements(std::span<const Word> words, const PhraseLists& replacements);

}  // namespace voxmill
