#pragma once

#include <span>
#include <vector>

#include "transcript/phrases.h"
#include "transcript/transcript.h"

namespace voxmill {

// Which search has timed its words.
enum class Times { of_heard, of_biased };

// The words that a model heard, with the key terms that a search with the list found in their place. Nothing else of
// that search is taken. Nor does a term replace a word whose confidence is `sure`, unless it only spells a name
// otherwise, or one that it contradicts.
std::vector<Word> with_terms_mended(std::span<const Word> heard, std::span<const Word> biased, const PhraseLists& terms,
                                    float sure, Times times);

}  // namespace voxmill
