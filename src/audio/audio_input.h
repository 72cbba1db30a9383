#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "runtime/sample_source.h"

namespace voxmill {

struct AudioInput {
  std::optional<std::filesystem::path> path;  // none for standard input
  double offset_seconds = 0;
  std::optional<double> length_seconds;  // none for all that follows the offset
};

// Opens any audio or video that FFmpeg decodes, known by its content. Channels are mixed.
// Errors give the cause and the cure, and leave naming the input to the caller.
std::unique_ptr<SampleSource> open_audio(const AudioInput& input);

}  // namespace voxmill
