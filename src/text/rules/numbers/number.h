#pragma once

// A number of any size and form, and its digits.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "text/rules/numbers/lexicon.h"
#include "text/rules/numbers/tokens.h"

namespace voxmill::numbers {

// Digits are text, so they keep their zeros and cannot overflow.
struct Number {
  std::string whole, decimals;
  std::string_view scale;  // the "million" of 2.5 million
  Form form = Form::cardinal;
  const Currency* currency = nullptr;  // whose sign it was written with
  std::size_t length = 1;              // in tokens

  // A whole cardinal, all in digits.
  bool is_plain() const { return decimals.empty() && scale.empty() && form == Form::cardinal && currency == nullptr; }

  // Of the whole part. -1 if that has a leading zero, or is too long to be anything but a code.
  std::int64_t value() const;
};

// "Ninety eight point six", "$1,500", "point five", "two and a half million", "3rd".
std::optional<Number> read_number(Place place);

// Also "one twenty" and "one oh five", where the caller knows that one number is meant.
std::optional<Number> read_short_hundreds(Place place);

enum class Commas { without, with };

std::string digits_of(const Number& number, Commas commas);

}  // namespace voxmill::numbers
