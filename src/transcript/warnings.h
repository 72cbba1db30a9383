#pragma once

#include "transcript/transcript.h"

namespace voxmill {

// The last step. It starts each message about a stretch of one channel with its place, and orders those by time.
void place_warnings(Transcript& transcript);

}  // namespace voxmill
