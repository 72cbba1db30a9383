#pragma once

#include <memory>

#include "models/silero/model.h"

namespace voxmill {

// Silero VAD from the weights that the program carries. It runs on the CPU, on the thread that reads the audio.
struct VoiceModel {
  // Null in a core that was built without the weights.
  static const VoiceModel* carried();

  explicit VoiceModel(std::string_view file);

  Safetensors weights;
  silero::Graphs graphs;
  std::unique_ptr<Backend> backend;
};

}  // namespace voxmill
