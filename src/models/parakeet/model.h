#pragma once

#include "models/module.h"
#include "models/parakeet/config.h"
#include "models/speech_model.h"

namespace voxmill::parakeet {

std::unique_ptr<SpeechModel> make_model(Config config, std::vector<std::string> pieces, const Module& root);

}  // namespace voxmill::parakeet
