#pragma once

#include "models/module.h"
#include "models/speech_model.h"
#include "models/whisper/config.h"

namespace voxmill::whisper {

// See the catalog's Family.
std::unique_ptr<SpeechModel> build(const nlohmann::json& description, const Module& root, Room room);

}  // namespace voxmill::whisper
