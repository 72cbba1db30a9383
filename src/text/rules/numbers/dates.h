#pragma once

#include <optional>

#include "text/rules/numbers/cardinal.h"
#include "text/rules/numbers/phrase.h"
#include "text/rules/numbers/tokens.h"

namespace voxmill::numbers {

// A year or a decade that is said in halves: "nineteen oh five", "twenty twenty four", "nineteen nineties".
std::optional<Whole> read_year_in_halves(Place place);

// "March 3, 2024", "March 2024" and "1990s".
Phrase read_date(Place place);

}  // namespace voxmill::numbers
