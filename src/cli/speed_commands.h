#pragma once

#include <optional>
#include <string>
#include <vector>

#include "audio/audio_input.h"
#include "cli/console.h"
#include "models/recognition_options.h"
#include "runtime/engine_options.h"
#include "transcriber/model_source.h"
#include "transcriber/options.h"

namespace voxmill {

// What `profile` and `tune` both take.
struct SpeedStudy {
  std::vector<std::string> inputs;
  TranscribeOptions options;
  ModelOptions model;
  std::string format = "txt";
  std::string html;  // empty for none
  bool wants_json = false;
  bool is_text = false;  // the inputs are, for a token classifier
};

struct ProfileCommand : SpeedStudy {
  EngineOptions engine;
  std::string trace;  // empty for none
};

struct TuneCommand : SpeedStudy {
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
