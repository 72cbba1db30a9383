#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string_view>

#include "jobs/input.h"

namespace voxmill {

inline constexpr int kMaxManifestNesting = 64;

// Over three years. It keeps a count of samples far from overflow.
inline constexpr double kMaxManifestSeconds = 1e8;

// Throws limit_exceeded.
void check_row_size(std::string_view text);

// The input that an object describes, in a manifest in `folder`. A bad row gives one with an error.
Input input_of_row(nlohmann::json row, const std::filesystem::path& folder);

}  // namespace voxmill
