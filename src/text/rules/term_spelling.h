#pragma once

#include "transcript/phrases.h"
#include "transcript/transcript.h"

namespace voxmill {

// Gives each key term among one channel's words the capitals, spaces and hyphens of its list, and marks it verbatim.
std::vector<Word> with_terms_spelled(std::span<const Word> words, const PhraseLists& terms);

}  // namespace voxmill
