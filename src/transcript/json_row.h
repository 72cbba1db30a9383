#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "base/error.h"
#include "transcript/transcript.h"

namespace voxmill {

// What a row repeats about its input.
struct RowOrigin {
  std::optional<std::string> audio_filepath;  // as given; none if a manifest's row lacks it
  std::optional<std::string> language;        // as the user states it
  // Each value is JSON text. A key that the row has a use for gets the prefix "reference_".
  std::map<std::string, std::string, std::less<>> other_keys;
};

// One JSON object on one line, without the newline. It is valid UTF-8 and holds no raw control character.
// `speakers` names the transcript's speakers if it has any, and otherwise its channels, or the first of them.
std::string json_row(const RowOrigin& origin, const Transcript& transcript, std::span<const std::string> speakers = {});
std::string json_row(const RowOrigin& origin, const Error& error);

// The same as a line of a manifest, whose other keys keep their names.
std::string manifest_row(const RowOrigin& origin, const Error& error);
std::string manifest_row(const RowOrigin& origin, const std::vector<Warning>& warnings);

}  // namespace voxmill
