#pragma once

#include <set>
#include <string>

#include "text/redaction/dialogue.h"

namespace voxmill {

// The stems that this dialogue uses for drugs and diseases. They are written with capitals too, and a classifier that
// learnt from news takes many for people or places.
std::set<std::string> medical_words_in(const Dialogue& dialogue);

}  // namespace voxmill
