#pragma once

#include <optional>
#include <vector>

#include "transcript/transcript.h"

namespace voxmill {

// In seconds.
struct TimeSpan {
  double start = 0;
  double end = 0;

  double length() const { return end - start; }
};

// Leads from a chunk's times back to the recording's. A chunk is stretches of the recording, end to end.
class TimeMap {
 public:
  // In seconds of the recording.
  void append(double start, double end);

  double start() const { return stretches_.front().start; }
  double end() const { return stretches_.back().end; }

  // A word that lies across a join is held to the stretch that has its middle, so that it spans no removed pause.
  void place(Word& word) const;

  double in_recording(double time) const;

  bool has_join_in(TimeSpan span) const { return &stretch_at(span.start) != &stretch_at(span.end); }

 private:
  struct Stretch {
    double start_in_chunk;
    double start;
    double end;
  };

  const Stretch& stretch_at(double time) const;

  std::vector<Stretch> stretches_;
};

// Where there is no pause to cut in, the chunks on both sides reach this far past the cut.
inline constexpr double kOverlapSeconds = 1.5;

// Part of a recording, as the model hears it.
struct Chunk {
  std::vector<float> samples;
  std::vector<bool> speech;     // of each SoundFrame
  std::vector<float> decibels;  // the same
  TimeMap times;
  std::optional<double> overlapped_cut;  // the recording's time of the cut before it, if it starts before that
  bool overlaps_next = false;
  bool ends_recording = false;
};

}  // namespace voxmill
