#include "lab/tune/tuner.h"

#include <algorithm>

#include "backends/cpu/cpu_backend.h"
#include "base/cores.h"
#include "lab/tune/sample.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

// For each replica, in the run that warms the caches and shows the rough speed.
constexpr double kWarmUpSeconds = 15;

// Between two such runs. Silence takes no time, so a quiet start says little of what follows.
constexpr double kMostGrowth = 4;

// An input has one reader, so it takes many at once to keep a GPU busy.
constexpr int kGpuPieceChunks = 8;

bool is_same(const Outcome& a, const Outcome& b) {
  const auto* first = std::get_if<Transcript>(&a);
  const auto* second = std::get_if<Transcript>(&b);
  return first != nullptr && second != nullptr ? *first == *second : first == second;
}

bool fails_alike(const Outcome& a, const Outcome& b) { return a.index() == b.index(); }

bool has_same_text(const Outcome& a, const Outcome& b) {
  const auto* first = std::get_if<Transcript>(&a);
  const auto* second = std::get_if<Transcript>(&b);
  return first == nullptr || second == nullptr || text_of(first->words) == text_of(second->words);
}

// A GPU's sums depend on the shape of a batch, so there only an input that fails rules settings out.
Measurement measurement_of(const Trial& trial, const std::vector<Outcome>& expected, bool is_on_gpu) {
  return {.speed = trial.audio_seconds / trial.seconds,
          .changes_output = !std::ranges::equal(trial.outcomes, expected, is_on_gpu ? fails_alike : is_same),
          .changes_words = !std::ranges::equal(trial.outcomes, expected, has_same_text)};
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
  const BatchLimits limits = model.network->limits();
  const EngineOptions defaults = with_defaults({}, model);
  const bool is_on_gpu = !model.gpus.empty();
  const int rounds = is_on_gpu ? 2 : 1;  // in the first, a GPU's replicas choose their kernels and capture their graphs
  std::vector<Candidate> candidates =
      is_on_gpu ? gpu_candidates_for(model.gpu_count(), limits.chunks)
                : candidates_for(cores, limits.chunks, model.identity.precision == Precision::int8);
  std::erase_if(candidates, [&](const Candidate& each) {
    return each.setting == "threads" && cores / each.value > defaults.replicas;
  });
  const auto sample_of = [&](double audio_seconds, int chunks) {
    std::vector<std::string> failures;
    Sample sample =
        take_sample(inputs, audio_seconds, chunks, failures, is_on_gpu ? kGpuPieceChunks : kMostPieceChunks);
    std::ranges::for_each(failures, observer.on_failure);
    return sample;
  };

  // It fills the largest batch of the most replicas that are tried.
  const int most_chunks =
      defaults.replicas * (is_on_gpu ? 2 * limits.chunks : std::min(limits.chunks, kLargestSweptBatch));
  Sample sample = sample_of(kWarmUpSeconds * defaults.replicas, 2 * defaults.replicas);
  for (bool is_growing = true; is_growing;) {
    // Unlike a trial's speed, the budget counts the starting of the replicas.
    const double before = wall_seconds();
    run_trial(model, defaults, sample.inputs, rounds);
    const double speed = sample.audio_seconds / (wall_seconds() - before);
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
    const double before = wall_seconds();
    observer.on_progress((before - start) / budget_seconds);
    Measurement result;
    try {
      const Trial trial = run_trial(model, settings, sample.inputs, rounds);
      if (!expected) {
        std::ranges::for_each(failures_of(trial, sample.inputs), observer.on_failure);
        expected = trial.outcomes;
      }
      result = measurement_of(trial, *expected, is_on_gpu);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::no_device || settings.replicas <= defaults.replicas) throw;
      result.is_out_of_memory = true;
    }
    result.seconds = wall_seconds() - before;
    return result;
  };
  Sweep sweep = run_sweep(defaults, std::move(candidates), budget_seconds - (wall_seconds() - start), measure);
  if (std::ranges::none_of(*expected, has_words)) return std::nullopt;
  return Tuning{model.identity.label(), cpu_name(),    chosen_kernels().name, cores,
                sample.audio_seconds,   sample.chunks, std::move(sweep),      model.gpus};
}

}  // namespace voxmill
