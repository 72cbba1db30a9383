#pragma once

#include <string>

#include "transcript/phrases.h"

namespace voxmill {

// What a user asks of the model for one input.
struct RecognitionOptions {
  static constexpr int kMaxBeamSize = 16;

  std::string language;  // a code or an English name; empty leaves it to the model
  bool translate = false;
  std::string prompt;
  int beam_size = 1;
  bool needs_word_times = true;  // if not, a model may give every word the times of its chunk
  PhraseLists key_terms;
};

}  // namespace voxmill
