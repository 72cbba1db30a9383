#pragma once

// What the columns of an export, or its JSON's keys, stand for.

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace voxmill {

// "audio_filepath" for " Audio Filepath". A name that voxmill has no use for stays as it is.
std::string canonical_key(std::string_view name);

// Whether it is a usual heading for recordings, such as "File name".
bool heads_recordings(std::string_view name);

// Whether it is an address, has the extension of audio or video, or is a file in `folder`.
bool looks_like_recording(const std::string& cell, const std::filesystem::path& folder);

// Which cell of a row names its recording, if one does. Throws bad_manifest_row if several may.
std::optional<std::size_t> recording_column(std::span<const std::string> names, std::span<const std::string> cells,
                                            const std::filesystem::path& folder);

}  // namespace voxmill
