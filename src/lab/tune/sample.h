#pragma once

#include "lab/trial.h"

namespace voxmill {

// The audio that every candidate transcribes.
struct Sample {
  std::vector<TrialInput> inputs;
  double audio_seconds = 0;
  int chunks = 0;  // at most
};

inline constexpr int kMostPieceChunks = 1024;

// Takes inputs in order until it has either amount, and starts again from the first if they run out. A long one is cut
// short, to at most `piece_chunks`. One that cannot be read leaves `inputs`, and gets a sentence in `failures`.
Sample take_sample(std::vector<TrialInput>& inputs, double audio_seconds, int chunks,
                   std::vector<std::string>& failures, int piece_chunks = kMostPieceChunks);

}  // namespace voxmill
