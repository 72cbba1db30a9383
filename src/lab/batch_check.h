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
};

// Recognises 1 s excerpts of the samples alone, and then in batches of each larger size.
std::vector<BatchCheck> check_batches(const SpeechModel& model, Executor& executor, std::span<const float> samples,
                                      const RecognitionOptions& options);

}  // namespace voxmill
