#pragma once

#include <vector>

#include "transcript/transcript.h"

namespace voxmill {

// Where two channels say the same sentence at the same time, only the louder keeps it, or the first if they are alike.
// A faint and late echo goes too, with a warning.
void drop_echoes(std::vector<std::vector<Word>>& channels, std::vector<Warning>& warnings);

}  // namespace voxmill
