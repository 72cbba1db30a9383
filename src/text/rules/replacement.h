#pragma once

#include "transcript/phrases.h"
#include "transcript/transcript.h"

namespace voxmill {

// Replaces the listed phrases among one channel's words, the longest first. What it writes is not looked up again.
std::vector<Word> with_replacements(std::span<const Word> words, const PhraseLists& replacements);

// Leaves out a phrase that would follow `before`. Its neighbours take over what belongs to the sentence: its end, its
// capital, a bracket and a line break.
void remove_phrase(std::span<const Word> phrase, std::vector<Word>& before, Word* next);

// Gives each key term among one channel's words the capitals, spaces and hyphens of its list, and marks it verbatim.
std::vector<Word> with_terms_spelled(std::span<const Word> words, const PhraseLists& terms);

}  // namespace voxmill
