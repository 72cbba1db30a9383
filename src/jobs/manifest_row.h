#pragma once

#include <filesystem>
#include <string_view>

#include "jobs/input.h"

namespace voxmill {

inline constexpr int kMaxManifestNesting = 64;

// Over three years. It keeps a count of samples far from overflow.
inline constexpr double kMaxManifestSeconds = 1e8;

// The input that one line of a manifest in `folder` describes. A bad row gives one with an error.
Input parse_manifest_row(std::string_view line, const std::filesystem::path& folder);

}  // namespace voxmill
