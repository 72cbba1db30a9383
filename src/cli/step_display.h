#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "base/step_progress.h"
#include "cli/console.h"

namespace voxmill {

// Shows downloading and compiling: a line in the log for each step, and its progress on a terminal.
class StepDisplay {
 public:
  explicit StepDisplay(Console& console) : console_(&console) {}

  void operator()(const StepProgress& progress);

 private:
  using Clock = std::chrono::steady_clock;

  Console* console_;
  std::string step_;
  std::uint64_t first_bytes_ = 0;
  Clock::time_point started_;
  Clock::time_point next_draw_;
};

}  // namespace voxmill
