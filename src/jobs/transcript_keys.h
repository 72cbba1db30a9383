#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <string>
#include <string_view>

namespace voxmill {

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
