#pragma once

// What the columns of an export, or its JSON's keys, stand for.

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "transcriber/options.h"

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

// Whether a manifest's key goes into the outputs. With personal data masked, any key may hold what was masked.
bool may_repeat(const std::string& key, std::string_view json_value, const TranscribeOptions& options);

// Whether a manifest's key may hold what was said, as "text", "pred_text" and "Sentence" do. Such a key would carry
// numbers past redaction. A count, such as "num_words", is harmless.
inline bool holds_transcript(std::string_view key, std::string_view json_value) {
  constexpr std::array kParts = {"text", "transcript", "sentence", "reference", "utterance", "words", "segments"};
  std::string name = "_";
  for (const unsigned char byte : key) name += std::isalnum(byte) != 0 ? static_cast<char>(std::tolower(byte)) : '_';
  if (name.ends_with("_id") || json_value.find_first_of("\"[{") != 0) return false;
  return std::ranges::any_of(kParts,
                             [&](const char* part) { return name.find('_' + std::string(part)) != std::string::npos; });
}

}  // namespace voxmill
