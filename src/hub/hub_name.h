#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace voxmill {

// owner/model or owner/model@revision. Its parts are safe in a path and in a URL.
struct HubName {
  std::string name;      // owner/model
  std::string revision;  // a branch, tag or commit; empty if none was given

  static std::optional<HubName> parse(std::string_view text);

  // The revision, or main, as one segment of a path.
  std::string revision_segment() const;
};

// Undoes HubName::revision_segment.
std::string revision_in_segment(std::string segment);

// Whether `text` is lower-case hexadecimal digits, and has some.
bool is_hex(std::string_view text);

bool is_commit(std::string_view text);

}  // namespace voxmill
