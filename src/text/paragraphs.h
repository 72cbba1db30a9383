#pragma once

#include <span>
#include <string>

#include "transcript/transcript.h"

namespace voxmill {

// The txt format: a line for each turn if the channels have labels, or else paragraphs if the recording is long, or
// else one line.
std::string plain_text(const Transcript& transcript, std::span<const std::string> labels);

}  // namespace voxmill
