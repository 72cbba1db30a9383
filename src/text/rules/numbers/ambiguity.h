#pragma once

// Speech that may mean one number or two.

#include <cstddef>

#include "text/rules/numbers/phrase.h"
#include "text/rules/numbers/tokens.h"

namespace voxmill::numbers {

// Whether "three twenty five" at `place` is a strength in which many drugs come, and nothing suggests a count.
bool is_one_strength(Place place, Place unit);

// How many tokens from `place` must stay as they were heard, because `piece` would be a guess. Mostly none.
std::size_t ambiguous_length(Place place, const Piece& piece);

}  // namespace voxmill::numbers
