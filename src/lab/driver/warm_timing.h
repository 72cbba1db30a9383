#pragma once

#include <algorithm>
#include <cmath>

#include "base/clocks.h"

namespace voxmill::driver {

struct WarmTiming {
  int rounds = 0;
  double seconds = 0;
};

// Calls work(rounds) with more and more rounds until it takes long enough, and gives the last call's time. The first
// never counts: it pays for touching memory, choosing algorithms and capturing graphs.
template <typename Work>
WarmTiming time_warm(int least_rounds, double least_seconds, const Work& work) {
  work(least_rounds);
  for (int rounds = least_rounds;;) {
    const double start = wall_seconds();
    work(rounds);
    const double seconds = wall_seconds() - start;
    if (seconds >= least_seconds) return {rounds, seconds};
    rounds = static_cast<int>(std::ceil(rounds * std::min(100.0, 1.2 * least_seconds / seconds)));
  }
}

}  // namespace voxmill::driver
