#pragma once

#include <span>
#include <vector>

#include "transcript/transcript.h"

namespace voxmill {

// Masks every run of three or more digits, spoken in English or written, in a whole transcript whose channels are
// merged by turn. A run goes on across pauses and interjections, which stay. Each unbroken group of its digits becomes
// one word, "[redacted]", with the group's times and outer punctuation.
// `heard` is the transcript before other rules rewrote it. What is a run there is masked too, in whatever form.
std::vector<Word> with_numbers_masked(std::span<const Word> words, std::span<const Word> heard = {});

}  // namespace voxmill
