#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/input.h"

namespace voxmill {

inline constexpr std::string_view kStandardInputArgument = "-";

// Visits, in order, the inputs that files, folders, manifests and "-" stand for. It holds no list of them all.
// Returns how many files in folders it skipped.
std::size_t visit_inputs(const std::vector<std::string>& arguments,
                         const std::optional<std::filesystem::path>& output_folder, const InputVisitor& visit);

}  // namespace voxmill
