#pragma once

#include <span>
#include <string>
#include <string_view>

namespace voxmill {

// Whether a vocabulary has a script in which the language is written. That does not prove that the model knows it.
bool can_write(std::span<const std::string> pieces, std::string_view language_code);

// A bit each for the Latin, Cyrillic and Greek alphabets, between which a model of European languages can stray.
using Alphabets = int;
inline constexpr Alphabets kAllAlphabets = 7;

Alphabets alphabets_in(std::string_view text);

// All of them for no language, or for one that is written in none of them.
Alphabets alphabets_of(std::string_view language_code);

}  // namespace voxmill
