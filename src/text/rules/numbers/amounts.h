#pragma once

// Numbers with what they measure.

#include "text/rules/numbers/phrase.h"
#include "text/rules/numbers/tokens.h"

namespace voxmill::numbers {

// "$25.50"
Phrase read_money(Place place);

// "0.5 mg", "12%", "45-year-old", "3 tablets"
Phrase read_measure(Place place);

// "120/80"
Phrase read_blood_pressure(Place place);

}  // namespace voxmill::numbers
