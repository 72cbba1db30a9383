#pragma once

// Whether a number with no unit is meant as one: "press one", but "one of them" and "a second opinion".

#include "text/rules/numbers/number.h"
#include "text/rules/numbers/phrase.h"
#include "text/rules/numbers/tokens.h"

namespace voxmill::numbers {

// The number at `place`, in digits or as a word.
Piece lone_number(Place place, const Number& number);

// In "500 two times a day" the strength is in digits and the count is a word, so that they are not read as one.
bool is_strength_before_count(const Number& number, Place count);

// The number at `place` as a word, or in digits if no single word names it.
Piece spelled_out(Place place, const Number& number);

// "Two thirds", "one-sided" and "24/7", whose numbers are not read one by one.
Phrase read_set_phrase(Place place);

}  // namespace voxmill::numbers
