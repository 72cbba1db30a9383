#pragma once

#include <string>

#include "cli/console.h"
#include "transcriber/model_source.h"
#include "transcriber/options.h"

namespace voxmill {

struct VerifyCommand {
  std::string input;
  ModelOptions model;
  TranscribeOptions options;
  std::string checkpoint;  // empty for the model's own
  std::string against;     // empty for no dump
  bool wants_json = false;
};

// Returns the exit status.
int run(const VerifyCommand& command, Console& console);

}  // namespace voxmill
