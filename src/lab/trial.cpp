#include "lab/trial.h"

#include <deque>
#include <latch>

#include "base/cores.h"
#include "speech/text_labeller.h"

namespace voxmill {
namespace {

Trial label_texts(const LoadedModel& model, const EngineOptions& options, std::span<const TrialInput> inputs) {
  std::vector<Outcome> outcomes(inputs.size());
  std::latch unfinished(std::ssize(inputs));
  TextLabeller labeller(std::make_shared<ReplicaPool>(options, model.gpus.empty() ? usable_cores() : 1), model);
  for (Outcome* place = outcomes.data(); const TrialInput& input : inputs) {
    labeller.label(input.text, [&, own = place++](const TextLabeller::Labels& labels) {
      if (const auto* error = std::get_if<Error>(&labels)) *own = *error;
      unfinished.count_down();
    });
  }
  unfinished.wait();
  return {.outcomes = std::move(outcomes)};
}

}  // namespace

Trial run_trial(const LoadedModel& model, const EngineOptions& options, std::span<const TrialInput> inputs,
                int rounds) {
  if (!inputs.empty() && !inputs[0].open) return label_texts(model, options, inputs);
  Trial trial{.outcomes = std::vector<Outcome>(inputs.size())};
  std::deque<std::latch> ends;  // of the rounds; they outlive the threads that count them down
  // Replicas are made once for a job of any size, and on a GPU that takes long beside a short trial.
  for (Engine engine(model, options); rounds > 0; --rounds) {
    std::latch& unfinished = ends.emplace_back(std::ssize(inputs));
    const double start = wall_seconds();
    for (Outcome* place = trial.outcomes.data(); const TrialInput& input : inputs) {
      engine.submit(input.open, input.options, {.on_done = [&, own = place++](Outcome outcome) {
                      *own = std::move(outcome);
                      unfinished.count_down();
                    }});
    }
    unfinished.wait();
    trial.seconds = wall_seconds() - start;
  }
  for (const Outcome& outcome : trial.outcomes) {
    const auto* transcript = std::get_if<Transcript>(&outcome);
    if (transcript == nullptr) continue;
    trial.audio_seconds += transcript->duration;
    trial.effort += transcript->effort;
  }
  return trial;
}

std::vector<std::string> failures_of(const Trial& trial, std::span<const TrialInput> inputs) {
  std::vector<std::string> failures;
  for (std::size_t at = 0; at < inputs.size(); ++at) {
    if (const auto* error = std::get_if<Error>(&trial.outcomes[at])) {
      failures.push_back(fmt::format("{}: {}", inputs[at].label, error->what()));
    }
  }
  return failures;
}

}  // namespace voxmill
