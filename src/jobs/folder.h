#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

#include "jobs/input.h"

namespace voxmill {

// Visits the audio and video files below `folder` in the order of their names, reading one folder at a time.
// Links are followed, but no folder is searched twice. Returns how many other files it skipped.
std::size_t visit_folder(const std::filesystem::path& folder, const std::optional<std::filesystem::path>& output_folder,
                         const InputVisitor& visit);

}  // namespace voxmill
