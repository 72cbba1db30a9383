#pragma once

#include <string>
#include <vector>

#include "lab/profile/profile.h"

namespace voxmill {

struct Diagnosis {
  std::string cost;        // the name of its row, or "encoder" for all of that graph's
  std::string bound;       // such as "arithmetic". These appear in users' JSON: add to them, never rename
  std::string evidence;    // the figures that say so
  double most_saving = 0;  // in seconds
  std::string advice;
};

// One for each cost of at least 3% of the time, the largest first, and then for what the encoder heard beside speech.
// It reads nothing but the profile's figures.
std::vector<Diagnosis> diagnose(const Profile& profile);

}  // namespace voxmill
