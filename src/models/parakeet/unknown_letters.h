#pragma once

#include <span>
#include <string>

namespace voxmill::parakeet {

// A vocabulary lacks a few letters and most marks, and the model writes one token for them all, whose piece is empty.
// This gives each such piece the letter that its neighbours call for, or U+FFFD inside a word if they name none.
void fill_in_unknown_letters(std::span<std::string> pieces);

}  // namespace voxmill::parakeet
