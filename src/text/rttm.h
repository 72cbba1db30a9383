#pragma once

#include <span>
#include <string>

#include "transcript/transcript.h"

namespace voxmill {

// NIST's Rich Transcription Time Marked format: a line for each stretch of one speaker's words, by its start.
std::string rttm_of(std::span<const Word> words, std::span<const std::string> labels, const std::string& recording);

}  // namespace voxmill
