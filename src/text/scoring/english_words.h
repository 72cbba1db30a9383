#pragma once

#include <string>
#include <vector>

namespace voxmill {

// Drops fillers, writes out contractions and abbreviations, and spells as Americans do. `words` are in lower case.
std::vector<std::string> in_standard_english(const std::vector<std::string>& words);

// Such as "color" for "colour". `word` is in lower case. A rule may misspell a rare word, which costs nothing as long
// as it does so on both sides and makes no other word of it.
std::string american_spelling(std::string word);

}  // namespace voxmill
