#pragma once

#include <deque>

#include "models/speech_model.h"
#include "speech/speech_pieces.h"
#include "speech/wordless_speech.h"

namespace voxmill {

// Times count from the recording's first sample.
struct ChunkText {
  std::vector<Word> words;
  std::string language;           // that the words were decoded in, if the model has such a thing
  std::vector<Warning> warnings;  // each has both times, which its message does not yet name
  std::optional<double> overlapped_cut;
  std::vector<std::string> later_languages;  // to which the model changed from the one heard so far
  Effort effort;
  std::vector<PieceAudio> pieces;
  std::vector<float> samples;  // to which those refer
};

// One chunk's way through the model: first whole, then again, with other borders, wherever speech came back without
// words. Like the first, those tries depend on the chunk alone.
class ChunkAttempts {
 public:
  ChunkAttempts(Chunk chunk, RecognitionOptions options, RetryPolicy policy);

  // What the model is to hear next.
  std::span<const float> samples() const;
  const RecognitionOptions& options() const { return options_; }

  // Takes the model's result for samples(), and returns whether there is more to hear.
  bool take(Recognized result);

  ChunkText finish(bool wants_pieces = false) &&;

 private:
  struct Retry {
    TimeSpan heard;
    TimeSpan wanted;
    bool is_lone_turn = false;
    bool follows_number = false;  // and may be its second half
    int confirmations = 0;        // the hearings left for an unsure word in a number
  };

  double seconds() const;
  std::vector<WordlessSpeech> wordless_speech() const;
  bool is_all_in_doubt() const;
  std::vector<Warning> doubts() const;
  void plan_confirmations();
  void plan_divisions();
  void plan_retries();
  void plan_retry(TimeSpan heard, TimeSpan wanted, bool is_lone_turn = false);
  bool insert(std::vector<Word> found, const Retry& retry);
  bool take_retry(std::vector<Word> found);

  Chunk chunk_;
  RecognitionOptions options_;
  RetryPolicy policy_;
  Recognized text_;
  std::deque<Retry> retries_;    // the first is being heard
  std::vector<Word> undivided_;  // the words, while the first half of a number is being heard
  std::vector<std::string> later_languages_;
  Effort effort_;
  int rounds_ = 0;
  int retries_planned_ = 0;
};

}  // namespace voxmill
