#include "lab/tune/tuner.h"

#include <algorithm>

#include "backends/cpu/cpu_backend.h"
#include "base/clocks.h"
#include "base/cores.h"
#include "lab/tune/sample.h"

namespace voxmill {
namespace {

// For each core, in the run that warms the caches and shows the rough speed.
constexpr double kWarmUpSeconds = 15;

// Between two such runs. Silence takes no time, so a quiet start says little of what follows.
constexpr double kMostGrowth = 4;

bool is_same(const Outcome& a, const Outcome& b) {
  const auto* first = std::get_if<Transcript>(&a);
  const auto* second = std::get_if<Transcript>(&b);
  return first != nullptr && second != nullptr ? *first == *second : first == second;
}

bool has_words(const Outcome& outcome) {
  const auto* transcript = std::get_if<Transcript>(&outcome);
  return transcript != nullptr && !transcript->words.empty();
}

}  // namespace

std::optional<Tuning> tune(const LoadedModel& model, std::vector<TrialInput> inputs, double budget_seconds,
                           const TuneObserver& observer) {
  const double start = wall_seconds();
  const int cores = usable_cores();
  const BatchLimits limits = model.model->limits();
  const EngineOptions defaults = with_defaults({}, cores, limits.usual_chunks);
  std::vector<Candidate> candidates = candidates_for(cores, limits.chunks, model.identity.precision == Precision::int8);
  const auto sample_of = [&](double audio_seconds, int chunks) {
    std::vector<std::string> failures;
    Sample sample = take_sample(inputs, audio_seconds, chunks, failures);
    std::ranges::for_each(failures, observer.on_failure);
    return sample;
  };

  const int most_chunks = cores * std::min(limits.chunks, kLargestSweptBatch);
  Sample sample = sample_of(kWarmUpSeconds * cores, 2 * cores);
  for (bool is_growing = true; is_growing;) {
    const double speed = sample.audio_seconds / run_trial(model, defaults, sample.inputs).seconds;
    const double wanted = speed * (budget_seconds - (wall_seconds() - start)) / measurements_for(candidates);
    const double most = kMostGrowth * sample.audio_seconds;
    sample = sample_of(std::max(1.0, std::min(wanted, most)), most_chunks);
    is_growing = wanted > most && sample.audio_seconds >= most && most > 0;
  }
  for (Candidate& candidate : candidates) {
    candidate.is_filled = candidate.setting != "batch_size" || candidate.value * defaults.replicas <= sample.chunks;
  }

  std::optional<std::vector<Outcome>> expected;
  const auto measure = [&](const EngineOptions& settings) {
    observer.on_progress((wall_seconds() - start) / budget_seconds);
    const Trial trial = run_trial(model, settings, sample.inputs);
    if (!expected) {
      std::ranges::for_each(failures_of(trial, sample.inputs), observer.on_failure);
      expected = trial.outcomes;
    }
    return Measurement{trial.seconds, trial.audio_seconds / trial.seconds,
                       !std::ranges::equal(trial.outcomes, *expected, is_same)};
  };
  Sweep sweep = run_sweep(defaults, std::move(candidates), budget_seconds - (wall_seconds() - start), measure);
  if (std::ranges::none_of(*expected, has_words)) return std::nullopt;
  return Tuning{model.identity.label(), cpu_name(),    chosen_kernels().name, cores,
                sample.audio_seconds,   sample.chunks, std::move(sweep)};
}

}  // namespace voxmill
