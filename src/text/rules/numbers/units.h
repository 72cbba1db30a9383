#pragma once

// What numbers count and measure.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "text/rules/numbers/tokens.h"

namespace voxmill::numbers {

enum class Quantity {
  dose,
  measure,
  vital,  // measures that are often said without their "hundred": "one eighty pounds"
  percent,
  count,  // of things, or of spans of time
};

struct Unit {
  Quantity quantity = Quantity::count;
  std::size_t length = 1;
  std::string symbol;  // empty if it stays as it was written
};

// Whether a unit can be written so, in lower case.
bool is_unit_name(std::string_view word);

// The unit after a number that ends before `place`. Currencies are not units.
std::optional<Unit> read_unit(Place place);

// The currency that is named or signed at `place`, after a number.
const Currency* read_currency(Place place);

inline bool is_unit_or_currency(Place place) { return read_unit(place) || read_currency(place) != nullptr; }

// "Tablet", "puffs" and the like.
bool is_dose_form(std::string_view word);

}  // namespace voxmill::numbers
