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

inline constexpr int kLongPauseSeconds = 2;

// Leads from a chunk's times back to the recording's. A chunk is stretches of the recording, end to end.
class TimeMap {
 public:
  // In seconds of the recording.
  void append(double start, double end);

  double start() const { return stretches_.front().start; }
  double end() const { return stretches_.back().end; }

  // A word that lies across a join is held to the stretch that has its middle, so that it spans no removed pause.
  // Only a figure may span one, unless that is long.
  void place(Word& word) const;

  double in_recording(double time) const;

  // The part of the chunk around a time that has no join.
  TimeSpan stretch_around(double time) const;

  // The same, up to the pauses of which a second or more was taken out.
  TimeSpan turn_around(double time) const;

  // The most seconds that were taken out at one place within it.
  double removed_in(TimeSpan span) const;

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
  std::vector<bool> speech;  // of each SoundFrame: whether it is no pause
  std::vector<bool> voice;   // whether words are due
  std::vector<float> decibels;
  double speech_seconds = 0;  // for which the detector had it kept
  TimeMap times;
  std::optional<double> overlapped_cut;  // the recording's time of the cut before it, if it starts before that
  bool overlaps_next = false;
  bool ends_recording = false;
};

}  // namespace voxmill
