#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "speech/chunk.h"
#include "speech/energy_detector.h"

namespace voxmill {

// Shortens a recording's long pauses and cuts it into chunks of at most 30 s as its samples arrive. The chunks depend
// on the samples alone. A recording of at most 30 s with no pause over 2 s is one chunk, untouched.
class Chunker {
 public:
  explicit Chunker(std::function<void(Chunk)> on_chunk,
                   std::unique_ptr<SpeechDetector> detector = std::make_unique<EnergyDetector>())
      : on_chunk_(std::move(on_chunk)), detector_(std::move(detector)) {}

  void push(std::span<const float> samples);

  // Stands for whole frames of zeros in the midst of a long run of them.
  void skip(std::int64_t samples) { filling_.number += samples / SoundFrame::kSamples; }

  void finish();

 private:
  void detect();
  void shorten(const SoundFrame& frame);
  void end_pause();
  int best_cut(int earliest, int latest) const;
  bool is_in_pause(int cut) const;
  void cut_by(int latest);
  void emit(int frames, bool overlaps_next);

  std::function<void(Chunk)> on_chunk_;
  SoundFrame filling_;
  std::unique_ptr<SpeechDetector> detector_;
  std::deque<SoundFrame> pause_;  // the one in progress, or what will be kept of it
  bool pause_is_long_ = false;
  bool has_shortened_ = false;
  std::optional<double> overlapped_cut_;  // the last, if it was one
  std::deque<SoundFrame> kept_;
};

}  // namespace voxmill
