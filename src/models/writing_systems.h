#pragma once

#include <span>
#include <string>
#include <string_view>

namespace voxmill {

// Whether a vocabulary has a script in which the language is written. That does not prove that the model knows it.
bool can_write(std::span<const std::string> pieces, std::string_view language_code);

}  // namespace voxmill
