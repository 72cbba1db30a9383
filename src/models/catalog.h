#pragma once

// The kinds of model that voxmill knows. Failures throw bad_model, and leave naming the model to the caller.

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "base/checkpoint.h"
#include "graph/network.h"
#include "models/fit.h"

namespace voxmill {

// Beside config.json and the weights. It refuses a model by that file alone, before its weights are fetched.
std::vector<std::string> files_needed(const std::filesystem::path& config);

// All of a checkpoint but its weights, as the JSON text that a compiled model stores.
std::string describe_checkpoint(const std::filesystem::path& folder, const Fit* fit = nullptr);

// `weights` may be null. Otherwise its names and shapes are checked, and it must outlive every load of a weight.
std::unique_ptr<Network> build_model(const std::string& description, const Checkpoint* weights, Capacity capacity = {});

}  // namespace voxmill
