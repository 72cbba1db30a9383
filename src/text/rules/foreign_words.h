#pragma once

// Words of the default model's other languages in the Latin script. All take a word's `plain_core`.

#include <span>
#include <string_view>

#include "transcript/transcript.h"

namespace voxmill {

// One that English text seldom has, even in a name or as an abbreviation.
bool is_common_foreign_word(std::string_view core);

// One that is common elsewhere, but is also English or a part of names: "die", "con", "de".
bool is_shared_foreign_word(std::string_view core);

// A number that is also an English word or a particle: "due", "once", "un".
bool is_shared_foreign_digit(std::string_view core);

// How many digits any other number word stands for, or zero.
int foreign_digits_in(std::string_view core);

// False if the words, or a stretch of one channel's, are in another script or have another language's common words or
// numbers. It takes evidence to say so: names, terse notes, digits alone and no words at all pass.
bool seems_english(std::span<const Word> words);

}  // namespace voxmill
