#pragma once

#include <string>
#include <vector>

namespace voxmill {

// Drops fillers, writes out contractions and abbreviations, and spells as Americans do. `words` are in lower case.
std::vector<std::string> in_standard_english(const std::vector<std::string>& words);

}  // namespace voxmill
