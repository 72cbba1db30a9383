#pragma once

#include <span>
#include <string>
#include <vector>

#include "transcript/transcript.h"

namespace voxmill {

// Those that were dictated, if there are line breaks, and otherwise those that pauses and length suggest. A change of
// speaker ends one.
std::vector<std::span<const Word>> paragraphs_in(std::span<const Word> words);

// The txt format: a line for each turn if there are labels, or else paragraphs if the recording is long, or
// else one line. Dictated line breaks are kept, and are then the only paragraphs.
std::string plain_text(const Transcript& transcript, std::span<const std::string> labels);

}  // namespace voxmill
