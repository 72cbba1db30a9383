#pragma once

#include <span>
#include <string>

#include "transcript/transcript.h"

namespace voxmill {

// With its colon, a label then takes at most half a line.
inline constexpr int kMaxLabelColumns = 19;

// `labels` is empty, or has one for each channel.
std::string srt_of(std::span<const Word> words, std::span<const std::string> labels);
std::string vtt_of(std::span<const Word> words, std::span<const std::string> labels);

}  // namespace voxmill
