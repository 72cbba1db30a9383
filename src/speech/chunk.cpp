#include "speech/chunk.h"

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

const TimeMap::Stretch& TimeMap::stretch_at(double time) const {
  return *--std::ranges::upper_bound(stretches_, std::max(0.0, time), {}, &Stretch::start_in_chunk);
}

double TimeMap::in_recording(double time) const {
  const Stretch& stretch = stretch_at(time);
  return std::min(stretch.start + (time - stretch.start_in_chunk), stretch.end);
}

TimeSpan TimeMap::stretch_around(double time) const {
  const Stretch& stretch = stretch_at(time);
  return {stretch.start_in_chunk, stretch.start_in_chunk + stretch.end - stretch.start};
}

double TimeMap::removed_in(TimeSpan span) const {
  double longest = 0;
  for (const Stretch* stretch = &stretch_at(span.start); stretch < &stretch_at(span.end); ++stretch) {
    longest = std::max(longest, stretch[1].start - stretch->end);
  }
  return longest;
}

void TimeMap::place(Word& word) const {
  if (removed_in({word.start, word.end}) < kLongPauseSeconds && is_figure(word)) {
    word.start = in_recording(word.start);
    word.end = in_recording(word.end);
    return;
  }
  const Stretch& stretch = stretch_at(word.middle());
  for (double* time : {&word.start, &word.end}) {
    *time = std::clamp(stretch.start + (*time - stretch.start_in_chunk), stretch.start, stretch.end);
  }
}

}  // namespace voxmill
