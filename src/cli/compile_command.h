#pragma once

#include <optional>
#include <string>

#include "cli/console.h"
#include "cli/study.h"

namespace voxmill {

// With inputs, the model is fitted to them.
struct CompileCommand : Study {
  std::string output;
  std::string emit_folder;
  std::optional<double> most_change, most_wer_rise, price_per_hour;
};

// Returns the exit status.
int run(const CompileCommand& command, Console& console);

}  // namespace voxmill
