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
  PhraseLists key_terms;
  bool may_change_language = false;  // it is only the one heard so far, and a model that is sure of another takes that
  bool skips_fit = false;            // a fitted model uses its published encoder
};

}  // namespace voxmill
