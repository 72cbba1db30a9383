#pragma once

#include <vector>

#include "transcript/transcript.h"

namespace voxmill {

// Leads from a chunk's times back to the recording's. A chunk is stretches of the recording, end to end.
class TimeMap {
 public:
  // In seconds of the recording.
  void append(double start, double end);

  double start() const { return stretches_.front().start; }
  double end() const { return stretches_.back().end; }

  // A word that lies across a join is held to the stretch that has its middle, so that it spans no removed pause.
  void place(Word& word) const;

 private:
  struct Stretch {
    double start_in_chunk;
    double start;
    double end;
  };

  std::vector<Stretch> stretches_;
};

}  // namespace voxmill
