#pragma once

// What the words around a number say about it.

#include <string_view>

#include "text/rules/numbers/tokens.h"

namespace voxmill::numbers {

bool is_month(std::string_view word);

// "The", "this", "my" and the like.
bool is_determiner(std::string_view word);

// Whether the token could be what a number before it counts. A mark, "and", "was" or "daily" could not.
bool could_be_counted(Place place);

// After "account number is", "PIN" or "ending in", digits are one string.
bool follows_code_label(Place place);

// Shortly after "pulse" or "balance", a number is a quantity and no time of day.
bool follows_a_reading(Place place);

// After "scores were" or "deposits of", numbers in a row are separate values.
bool follows_list_opening(Place place);

// "Daily", "twice", "every" or "a day".
bool says_how_often(Place place);

// "Main Street"
bool is_street_name(Place place);

// After "take" or "give", two numbers are a count and a strength.
bool follows_dosing_verb(Place place);

}  // namespace voxmill::numbers
