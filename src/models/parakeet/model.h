#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>

#include "models/module.h"
#include "models/speech_model.h"

namespace voxmill::parakeet {

// The two halves of a family in the catalog.
nlohmann::json describe(const std::filesystem::path& folder);
std::unique_ptr<SpeechModel> build(const nlohmann::json& description, const Module& root, Room room);

}  // namespace voxmill::parakeet
