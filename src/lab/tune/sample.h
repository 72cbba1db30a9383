#pragma once

#include "lab/trial.h"

namespace voxmill {

// The audio that every candidate transcribes.
struct Sample {
  std::vector<TrialInput> inputs;
  double audio_seconds = 0;
  int chunks = 0;  // at most
};

// Takes inputs in order until it has either amount, and starts again from the first if they run out. A long one is cut
// short. One that cannot be read leaves `inputs`, and gets a sentence in `failures`.
Sample take_sample(std::vector<TrialInput>& inputs, double audio_seconds, int chunks,
                   std::vector<std::string>& failures);

}  // namespace voxmill
