#pragma once

#include <string>
#include <string_view>

namespace voxmill {

// `text` with \xNN for each byte that is not UTF-8, or that would steer a terminal or break the line.
std::string printable(std::string_view text);

}  // namespace voxmill
