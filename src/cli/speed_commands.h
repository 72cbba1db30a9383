#pragma once

#include <optional>
#include <string>

#include "cli/console.h"
#include "cli/study.h"
#include "runtime/engine_options.h"

namespace voxmill {

struct ProfileCommand : Study {
  EngineOptions engine;
  std::string trace;  // empty for none
};

struct TuneCommand : Study {
  static constexpr int kMostBudgetSeconds = 86400;

  int budget_seconds = 180;
  std::optional<double> price_per_hour;
  std::optional<double> service_price_per_minute;
  std::string compared;  // empty for none
};

// Both return the exit status.
int run(const ProfileCommand& command, Console& console);
int run(const TuneCommand& command, Console& console);

}  // namespace voxmill
