#pragma once

#include <span>
#include <vector>

#include "transcript/transcript.h"

namespace voxmill::whisper {

// The power of the samples under each of the encoder's rows.
std::vector<float> row_powers(std::span<const float> samples);

// The path through the attention gives every pause to some word. This takes back what is silent at a word's ends and,
// since noise may hide that, what makes the first word of a sentence too long.
void trim_pauses(std::span<Word> words, std::span<const float> powers);

}  // namespace voxmill::whisper
