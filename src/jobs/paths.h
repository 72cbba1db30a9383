#pragma once

#include <filesystem>
#include <string>

namespace voxmill {

// Such as ".wav" for "X.WAV".
std::string lower_case_extension(const std::filesystem::path& path);

// Whether its extension is one of audio or video.
bool has_media_name(const std::filesystem::path& path);

// Whether `path` is `folder` or lies below it. Both must be canonical.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

// `name` without a leading "/" or "..", so that it stays below any folder.
std::filesystem::path confine(const std::filesystem::path& name);

// `folder / name`, with its accents composed or decomposed if only that file exists. macOS takes the two for the same
// name, so lists made there mix them. Likewise Windows's backslashes may stand for slashes.
std::filesystem::path find_spelling(const std::filesystem::path& folder, const std::string& name);

}  // namespace voxmill
