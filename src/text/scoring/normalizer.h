#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace voxmill {

// How texts are turned into the words that are compared. docs/reference/scoring.md lists the rules.
class Normalizer {
 public:
  // `language` is a code such as "de". Without `rewrites`, text is only split.
  Normalizer(std::string_view language, bool rewrites);

  // Whether each character counts as a word.
  bool by_character() const { return by_character_; }

  std::vector<std::string> words_of(std::string_view text) const;

 private:
  bool by_character_;
  bool english_;
  bool rewrites_;
};

// The language whose rules suit a text that states none: "zh" if it is mostly Chinese or Japanese, and otherwise "en".
std::string_view assumed_language(std::string_view text);

}  // namespace voxmill
