#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "speech/chunk.h"
#include "speech/sound_frame.h"

namespace voxmill {

// What is left of a pause of over 0.5 s, in frames.
struct KeptPauses {
  int after_speech;
  int before_speech;
};

// With more, Parakeet's words and punctuation on calls are no better.
inline constexpr KeptPauses kShortPauses{2, 3};

// For a detector that finds only the loud part of a word, or a model whose rough times could put one across a join.
inline constexpr KeptPauses kRoomyPauses{10, 15};

// Shortens a recording's pauses and cuts it into chunks of at most 30 s as its samples arrive. The chunks depend
// on the samples alone. A recording of at most 30 s with no pause over 2 s is one chunk, untouched.
class Chunker {
 public:
  // With the voice detector, or the level alone in a core that lacks its weights.
  static Chunker usual(std::function<void(Chunk)> on_chunk, bool has_rough_times);

  Chunker(std::function<void(Chunk)> on_chunk, std::unique_ptr<SpeechDetector> detector, KeptPauses pauses)
      : on_chunk_(std::move(on_chunk)), detector_(std::move(detector)), pauses_(pauses) {}

  void push(std::span<const float> samples);

  // See SpeechDetector.
  void push_measured(const SoundFrame& frame);

  // Stands for whole frames of zeros in the midst of a long run of them.
  void skip(std::int64_t samples) { framer_.skip(samples / SoundFrame::kSamples); }

  void finish();

 private:
  void detect(const SoundFrame& frame);
  void take_detected();
  void take(const SoundFrame& frame);
  void shorten_opening();
  void shorten(const SoundFrame& frame);
  void end_pause();
  int best_cut(int earliest, int latest) const;
  bool is_in_pause(int cut) const;
  void cut_by(int latest);
  void emit(int frames, bool overlaps_next);

  std::function<void(Chunk)> on_chunk_;
  Framer framer_;
  std::unique_ptr<SpeechDetector> detector_;
  KeptPauses pauses_;
  std::deque<SoundFrame> pause_;     // the one in progress, or what will be kept of it
  std::vector<SoundFrame> opening_;  // while the recording may yet stay whole
  int pause_frames_ = 0;
  bool has_shortened_ = false;
  std::optional<double> overlapped_cut_;  // the last, if it was one
  std::deque<SoundFrame> kept_;
};

}  // namespace voxmill
