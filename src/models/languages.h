#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace voxmill {

// "de" for "de", "DE", "de-AT", "de_AT", "deu" or "German". None for a language that no model of ours has.
std::optional<std::string> language_code(std::string_view text);

std::vector<std::string> all_language_codes();

// Whether it is blank, or a word such as "auto" or "unknown".
bool leaves_language_open(std::string_view text);

// The English name for a code that language_code gave.
std::string_view language_name(std::string_view code);

}  // namespace voxmill
