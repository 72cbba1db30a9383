#pragma once

#include <string>

namespace voxmill {

// Such as "color" for "colour". `word` is in lower case. A rule may misspell a rare word, which costs nothing as long
// as it does so on both sides and makes no other word of it.
std::string american_spelling(std::string word);

}  // namespace voxmill
