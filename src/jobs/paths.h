#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace voxmill {

// Such as ".wav" for "X.WAV".
std::string lower_case_extension(const std::filesystem::path& path);

// Whether `path` is `folder` or lies below it. Both must be canonical.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

// Whether `text` begins like "https://".
bool is_url(std::string_view text);

}  // namespace voxmill
