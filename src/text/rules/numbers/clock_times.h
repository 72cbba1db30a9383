#pragma once

#include "text/rules/numbers/phrase.h"
#include "text/rules/numbers/tokens.h"

namespace voxmill::numbers {

// "10:30 p.m.", "9 o'clock", and the "10:30" after "at".
Phrase read_clock_time(Place place);

}  // namespace voxmill::numbers
