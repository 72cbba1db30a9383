#include "runtime/time_map.h"

#include <algorithm>

namespace voxmill {

void TimeMap::append(double start, double end) {
  if (stretches_.empty()) {
    stretches_.push_back({0, start, end});
  } else if (Stretch& last = stretches_.back(); last.end == start) {
    last.end = end;
  } else {
    stretches_.push_back({last.start_in_chunk + (last.end - last.start), start, end});
  }
}

void TimeMap::place(Word& word) const {
  const double middle = std::max(0.0, (word.start + word.end) / 2);
  const Stretch& stretch = *--std::ranges::upper_bound(stretches_, middle, {}, &Stretch::start_in_chunk);
  for (double* time : {&word.start, &word.end}) {
    *time = std::clamp(stretch.start + (*time - stretch.start_in_chunk), stretch.start, stretch.end);
  }
}

}  // namespace voxmill
