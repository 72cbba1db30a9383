#pragma once

#include "models/module.h"
#include "models/speech_model.h"
#include "models/whisper/config.h"

namespace voxmill::whisper {

// See the catalog's Family.
std::unique_ptr<Network> build(const nlohmann::json& description, const Module& root, Capacity capacity);

}  // namespace voxmill::whisper
