#pragma once

#include <span>
#include <string>
#include <vector>

#include "speech/engine.h"

namespace voxmill {

struct TrialInput {
  std::string label;
  Engine::SourceOpener open;
  RecognitionOptions options;
  std::string text;  // for a token classifier, in place of a recording
};

// One run of the real pipeline.
struct Trial {
  double seconds = 0;
  double audio_seconds = 0;
  Effort effort;
  std::vector<Outcome> outcomes;  // by input
};

// With several rounds, one engine takes the inputs that often, and only the last round counts.
Trial run_trial(const LoadedModel& model, const EngineOptions& options, std::span<const TrialInput> inputs,
                int rounds = 1);

// A sentence for each input that failed.
std::vector<std::string> failures_of(const Trial& trial, std::span<const TrialInput> inputs);

}  // namespace voxmill
