#pragma once

#include <rapidcheck.h>

#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

namespace voxmill::test {

// Checks a property on the same cases in every run, unless RC_PARAMS names another seed.
template <typename Property>
bool seeded_check(Property&& property) {
  ::setenv("RC_PARAMS", "seed=1 max_success=300", 0);
  return rc::check(std::forward<Property>(property));
}

// Up to `most` of the pieces in a row. Random bytes alone would seldom spell anything that a parser cares about.
inline std::string pick_pieces(const std::vector<std::string>& pieces, int most) {
  std::string text;
  for (int left = *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, most + 1)); left > 0; --left) {
    text += *rc::gen::elementOf(pieces);
  }
  return text;
}

}  // namespace voxmill::test
