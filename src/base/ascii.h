#pragma once

#include <algorithm>
#include <cstdlib>
#include <string>
#include <string_view>

namespace voxmill {

// Other bytes stay, whatever locale the program that loaded us has set.
inline std::string ascii_lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

inline std::string_view without_spaces_around(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kSpaces)));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

// Whether it is one of the words of `list`, which have spaces between them.
inline bool is_among(std::string_view word, std::string_view list) {
  if (word.empty() || word.find(' ') != word.npos) return false;
  for (std::size_t at = list.find(word); at != list.npos; at = list.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

// Without the white space that a pasted value or a file with CRLF leaves. Empty if it is not set.
inline std::string environment_value(const char* name) {
  const char* found = std::getenv(name);
  return std::string(without_spaces_around(found != nullptr ? found : ""));
}

}  // namespace voxmill
