#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>

#include "graph/network.h"
#include "models/module.h"

namespace voxmill::campplus {

// A family in the catalog.
nlohmann::json describe(const std::filesystem::path& folder);
std::unique_ptr<Network> build(const nlohmann::json& description, const Module& root, Capacity capacity);

}  // namespace voxmill::campplus
