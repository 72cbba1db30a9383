#pragma once

// The search for the quickest settings. It knows nothing of how they are measured.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "runtime/engine_options.h"

namespace voxmill {

inline constexpr int kLargestSweptBatch = 128;  // on the CPU

struct Measurement {
  double seconds = 0;
  double speed = 0;
  bool changes_output = false;    // in a way that rules the settings out
  bool changes_words = false;     // as a GPU may, whose sums depend on what shares a batch
  bool is_out_of_memory = false;  // and so has no speed
};

// The defaults with one thing changed.
struct Candidate {
  std::string setting;  // "batch_size", "replicas", "threads", "tile_rows", "slab_rows" or "prefetch_blocks"
  int value = 0;
  std::function<void(EngineOptions&)> apply;
  std::optional<Measurement> result;  // none if the time ran out
  bool is_filled = true;              // the sample has chunks enough to give every replica such a batch
};

std::vector<Candidate> candidates_for(int cores, int most_chunks, bool has_variants);
std::vector<Candidate> gpu_candidates_for(int gpus, int most_chunks);

// How many measurements a whole sweep of them takes, at most.
int measurements_for(const std::vector<Candidate>& candidates);

enum class Verdict { kept, no_gain, within_noise, changes_output, out_of_time };

struct Sweep {
  EngineOptions defaults;
  std::vector<Candidate> candidates;
  std::vector<double> default_speeds;     // from all through the sweep
  EngineOptions challenger;               // the best value of each setting, together
  std::vector<double> challenger_speeds;  // from the final rounds
  Verdict verdict = Verdict::no_gain;

  double default_speed() const;
  double noise() const;  // the range of the defaults' speeds, as a share of their median
  const EngineOptions& best() const { return verdict == Verdict::kept ? challenger : defaults; }
  double best_speed() const;
};

// It starts no measurement, but the first, that it expects to end after `budget_seconds`.
Sweep run_sweep(const EngineOptions& defaults, std::vector<Candidate> candidates, double budget_seconds,
                const std::function<Measurement(const EngineOptions&)>& measure);

}  // namespace voxmill
