#pragma once

// The speech that a fit learns from, and that on which it is checked.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "audio/audio_input.h"
#include "fit/survey.h"
#include "models/recognition_options.h"

namespace voxmill::fit {

inline constexpr int kLeastSpeechMinutes = 10;
inline constexpr int kMostSpeechMinutes = 35;

struct Recording {
  std::string label;
  AudioInput audio;
  RecognitionOptions options;
  std::optional<std::string> transcript;
};

struct Material {
  struct Side {
    std::vector<Recording> recordings;  // or parts of long ones
    Chunks chunks;
    double seconds() const;
  };

  Side taught, held_out;
};

// Takes speech from all over the list until it has enough, and holds about a quarter out. A recording that cannot be
// read is passed over, with a sentence to `on_failure`. Throws `usage` if there is too little.
Material gather_material(const std::vector<Recording>& recordings,
                         const std::function<void(const std::string&)>& on_failure, const Progress& progress);

}  // namespace voxmill::fit
