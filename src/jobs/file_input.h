#pragma once

#include <filesystem>
#include <string>

#include "jobs/input.h"

namespace voxmill {

inline constexpr std::size_t kMaxUrlBytes = 16384;

// Only its audio has the whole address. It has an error if that cannot be fetched.
Input url_input(const std::string& url);

// The input for the file at `path`, which the user wrote as `given`. It has an error if there is no such file.
Input file_input(const std::filesystem::path& path, const std::string& given);

// Stands for a folder, a manifest or a file that cannot be used.
Input failed_input(const std::filesystem::path& path, Error cause);

}  // namespace voxmill
