#pragma once

#include <optional>
#include <string>
#include <vector>

namespace voxmill {

// Times are seconds from the start of the file.
struct Word {
  std::string text;  // with its punctuation
  double start = 0;
  double end = 0;
  float confidence = 0;
  int channel = 0;
  bool follows_closely = false;  // with no space before it, as in Chinese
  float decibels = 0;            // of full scale, which tells an echo from its source
  int line_breaks = 0;           // before it: one for a dictated line, two for a paragraph
  bool is_verbatim = false;      // part of a key term, which the rules for numbers and commands leave alone
  std::string replaced;          // what the model had written where this key term now stands
  int voice = 0;                 // tells apart the channels that were heard apart and are given as one
  int speaker = -1;              // numbered by first appearance, if speakers were asked for
  float speaker_confidence = 0;
  bool is_masked = false;  // by redaction

  // Its place in a list of labels, which are the speakers' or else the channels'.
  int label() const { return speaker >= 0 ? speaker : channel; }
  double middle() const { return (start + end) / 2; }

  bool operator==(const Word&) const = default;
};

struct Warning {
  std::string code;
  std::string message;
  std::optional<double> start;
  std::optional<double> end;
  std::optional<int> channel;  // none if it concerns each of several

  bool operator==(const Warning&) const = default;
};

// A few words that are taken to have one speaker.
struct SpeechPiece {
  double start = 0;
  double end = 0;
  int channel = 0;
  float seconds = 0;             // that were heard, which leaves out long pauses
  bool follows_break = true;     // a pause or a sentence's end, where the speaker may well change
  std::vector<float> embedding;  // of length 1

  bool operator==(const SpeechPiece&) const = default;
};

// What a recording cost the encoder, in seconds of sound and in chunks.
struct Effort {
  double speech = 0;  // as the detector found it
  double pauses = 0;  // that were kept, and overlaps at cuts
  double retries = 0;
  double padding = 0;       // of a model with a fixed window
  int fitted_chunks = 0;    // of a fitted model: those whose words came from its fit,
  int unfitted_chunks = 0;  // and those whose words came from the published encoder

  double encoded() const { return speech + pauses + retries + padding; }

  void operator+=(const Effort& more) {
    *this = {speech + more.speech,
             pauses + more.pauses,
             retries + more.retries,
             padding + more.padding,
             fitted_chunks + more.fitted_chunks,
             unfitted_chunks + more.unfitted_chunks};
  }

  bool operator==(const Effort&) const = default;
};

struct Transcript {
  double duration = 0;  // of the audio that was decoded
  std::string model;    // NAME@REVISION:PRECISION
  std::optional<std::string> language;
  std::vector<Word> words;
  std::vector<Warning> warnings;
  int channels = 1;                            // that were transcribed apart
  std::vector<std::string> channel_languages;  // each is empty if it is not known
  std::vector<std::string> later_languages;    // to which a channel changed
  Effort effort;
  std::vector<SpeechPiece> pieces;  // by channel and time, until the words have their speakers

  bool operator==(const Transcript&) const = default;
};

}  // namespace voxmill
