#pragma once

#include <cstddef>
#include <string_view>

namespace voxmill {

struct Character {
  static constexpr char32_t kReplacement = 0xFFFD;

  char32_t code = kReplacement;
  std::size_t size = 1;
};

// The first character of a text that is not empty. What is not UTF-8 gives kReplacement, once for each broken sequence.
Character first_character(std::string_view text);

}  // namespace voxmill
