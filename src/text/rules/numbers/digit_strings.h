#pragma once

// Numbers side by side, which are one string of digits or several numbers.

#include "text/rules/numbers/phrase.h"
#include "text/rules/numbers/tokens.h"

namespace voxmill::numbers {

// Reads all the whole numbers in a row from `place`, up to where `read_other` finds a phrase of its own.
Phrase read_numbers_in_a_row(Place place, Phrase (*read_other)(Place));

}  // namespace voxmill::numbers
