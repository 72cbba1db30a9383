#pragma once

// Numbers side by side, which are one string of digits or several numbers.

#include "text/rules/numbers/phrase.h"
#include "text/rules/numbers/tokens.h"

namespace voxmill::numbers {

// Reads all the whole numbers in a row from `place`, up to where `read_other` finds a phrase of its own.
Phrase read_numbers_in_a_row(Place place, Phrase (*read_other)(Place));

// "4-1-1-1" and "555-123-4407", but no range or date.
Phrase read_hyphenated_digits(Place place);

}  // namespace voxmill::numbers
