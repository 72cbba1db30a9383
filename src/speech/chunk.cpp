#include "speech/chunk.h"

#include <algorithm>

#include "speech/number_words.h"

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

TimeSpan TimeMap::turn_around(double time) const {
  const auto joins_next = [](const Stretch* stretch) { return stretch[1].start - stretch->end < 1; };
  const Stretch* first = &stretch_at(time);
  const Stretch* last = first;
  while (first != stretches_.data() && joins_next(first - 1)) --first;
  while (last != &stretches_.back() && joins_next(last)) ++last;
  return {first->start_in_chunk, last->start_in_chunk + last->end - last->start};
}

double TimeMap::removed_in(TimeSpan span) const {
  double longest = 0;
  for (const Stretch* stretch = &stretch_at(span.start); stretch < &stretch_at(span.end); ++stretch) {
    longest = std::max(longest, stretch[1].start - stretch->end);
  }
  return longest;
}

void TimeMap::place(Word& word) const {
  constexpr double kShortestGroup = 0.2;
  const TimeSpan core{word.start + kShortestGroup, word.end - kShortestGroup};
  const bool may_span = is_figure(word) && core.length() > 0 && removed_in(core) < kLongPauseSeconds;
  const auto held_to = [](const Stretch& stretch, double time) {
    return std::clamp(stretch.start + (time - stretch.start_in_chunk), stretch.start, stretch.end);
  };
  const double middle = word.middle();
  word.start = held_to(stretch_at(may_span ? core.start : middle), word.start);
  word.end = held_to(stretch_at(may_span ? core.end : middle), word.end);
}

}  // namespace voxmill
