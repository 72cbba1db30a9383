#pragma once

// Reads one number, in words, in digits or in both.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "text/rules/numbers/lexicon.h"
#include "text/rules/numbers/tokens.h"

namespace voxmill::numbers {

struct Whole {
  std::int64_t value = 0;
  std::size_t length = 0;  // in tokens
  Form form = Form::cardinal;
};

// 0 to 9, as a word or a digit. Not "oh".
std::optional<int> read_digit(Place place);

// "Oh", or the letter that the models write for it.
bool is_oh(Place place);

// 1 to 99, in words or digits.
std::optional<Whole> read_below_hundred(Place place);

// The second half of a year, a clock time or "one twenty": 10 to 99, or "oh five". It follows closely.
std::optional<Whole> read_two_digits(Place place);

// With at most a comma between.
bool follows_a_number(Place place);

// The value of "hundred", "million" and the like after a number, or 0.
std::int64_t scale_at(Place place);

// The longest whole number that has a word in it: "two hundred and six", "2 thousand", "twenty first".
std::optional<Whole> read_spoken_whole(Place place);

// Whether this is the "two" of "five hundred two times a day", which is no part of the number before it.
bool starts_a_count(Place place);

// A digit that counts doses: "two tablets" or "five times a day".
bool is_small_count(Place place);

}  // namespace voxmill::numbers
