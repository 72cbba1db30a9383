#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>

#include "models/module.h"
#include "models/speech_model.h"

namespace voxmill::parakeet {

// The two halves of a family in the catalog.
nlohmann::json describe(const std::filesystem::path& folder);
std::unique_ptr<Network> build(const nlohmann::json& description, const Module& root, Capacity capacity);

}  // namespace voxmill::parakeet
