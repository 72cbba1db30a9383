#pragma once

#include "lab/trial.h"
#include "lab/tune/sweep.h"

namespace voxmill {

struct Tuning {
  std::string model;
  std::string cpu;
  std::string instruction_set;
  int cores = 1;
  double sample_seconds = 0;
  int sample_chunks = 0;
  Sweep sweep;
  std::vector<std::string> gpus;  // none on the CPU
};

struct TuneObserver {
  std::function<void(const std::string&)> on_failure;  // of one input, which is then left out
  std::function<void(double)> on_progress;             // the share of the budget that is spent
};

// Sweeps on as much of the inputs as the budget allows. None if they have no speech.
std::optional<Tuning> tune(const LoadedModel& model, std::vector<TrialInput> inputs, double budget_seconds,
                           const TuneObserver& observer);

}  // namespace voxmill
