#pragma once

#include <cstdlib>
#include <string>
#include <string_view>

namespace voxmill {

// Without the white space that a pasted value or a file with CRLF leaves. Empty if it is not set.
inline std::string environment_value(const char* name) {
  constexpr std::string_view kSpace = " \t\r\n";
  const char* found = std::getenv(name);
  std::string value = found != nullptr ? found : "";
  value.erase(value.find_last_not_of(kSpace) + 1);
  value.erase(0, value.find_first_not_of(kSpace));
  return value;
}

}  // namespace voxmill
