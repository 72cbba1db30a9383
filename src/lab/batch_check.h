#pragma once

#include <span>
#include <vector>

#include "models/speech_model.h"

namespace voxmill {

// Takes chunks through a model as a replica does, at most `batch_size` at a time. The results are in their order.
std::vector<Recognized> recognize(const SpeechModel& model, Executor& executor,
                                  std::span<const std::vector<float>> chunks, const RecognitionOptions& options,
                                  int batch_size);

struct BatchCheck {
  int size = 0;
  int excerpts = 0;
  int differing = 0;  // excerpts whose tokens, times or confidences are not those that they have alone
  int garbled = 0;    // those of them that have lost most of their tokens, which no order of sums explains
};

// An input, and how a network of its kind is taken through it.
struct Probe {
  std::function<Recognized(const Network&, Executor&)> run;
  std::function<std::vector<BatchCheck>(const Network&, Executor&)> check_batches;
};

// The samples are one chunk, and must outlive it. Batches are checked on excerpts of 1 s.
Probe speech_probe(const std::vector<float>& samples, const RecognitionOptions& options = {});

// For a speaker model, which hears as much of the samples' start as it takes. They must outlive it.
Probe speaker_probe(const std::vector<float>& samples);

// Its first chunk is used. The tokens of the result are the labels, and batches are checked on the text's lines.
Probe text_probe(const std::string& text);

}  // namespace voxmill
