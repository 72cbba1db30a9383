#include "lab/tune/sweep.h"

#include <algorithm>
#include <map>

#include "backends/device.h"
#include "base/matrix.h"

namespace voxmill {
namespace {

// By chance, a challenger is quicker in all of its rounds than the defaults in any of theirs once in 70 times.
constexpr int kFinalRounds = 4;
constexpr double kLeastGain = 1.01;
constexpr int kCandidatesBetweenDefaults = 5;
constexpr int kMostThreads = 16;

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

std::vector<Candidate> batch_candidates(int largest) {
  std::vector<Candidate> candidates;
  for (int size = 1; size <= largest; size *= 2) {
    candidates.push_back({"batch_size", size, [size](EngineOptions& options) { options.batch_size = size; }});
  }
  return candidates;
}

class Sweeper {
 public:
  Sweeper(Sweep& sweep, double budget_seconds, const std::function<Measurement(const EngineOptions&)>& measure)
      : sweep_(sweep), left_(budget_seconds), measure_(measure) {}

  void try_candidates() {
    measure_defaults();
    for (int tried = 0; Candidate & candidate : sweep_.candidates) {
      const EngineOptions settings = settings_of(candidate);
      // Batch sizes are priced, so they come before the final rounds.
      if (settings == sweep_.defaults || !has_time_for(candidate.setting == "batch_size" ? 1 : 1 + 2 * kFinalRounds))
        continue;
      candidate.result = timed(settings);
      if (++tried % kCandidatesBetweenDefaults == 0 && has_time_for(1 + 2 * kFinalRounds)) measure_defaults();
    }
  }

  void choose_challenger() {
    std::map<std::string, double> best;  // by setting
    sweep_.challenger = sweep_.defaults;
    for (const Candidate& candidate : sweep_.candidates) {
      if (!candidate.result || candidate.result->changes_output || !candidate.is_filled) continue;
      if (candidate.result->speed <= std::max(best[candidate.setting], kLeastGain * sweep_.default_speed())) continue;
      best[candidate.setting] = candidate.result->speed;
      candidate.apply(sweep_.challenger);
    }
  }

  // Neither side always goes first, so a machine that speeds up or slows down favours neither.
  Verdict hold_final() {
    if (sweep_.challenger == sweep_.defaults) return has_tried_all() ? Verdict::no_gain : Verdict::out_of_time;
    if (!has_time_for(2 * kFinalRounds)) return Verdict::out_of_time;
    double to_beat = 0;
    for (int round = 0; round < kFinalRounds; ++round) {
      if (round % 2 == 0) to_beat = std::max(to_beat, measure_defaults());
      const Measurement result = timed(sweep_.challenger);
      if (result.changes_output) return Verdict::changes_output;
      if (round % 2 == 1) to_beat = std::max(to_beat, measure_defaults());
      sweep_.challenger_speeds.push_back(result.speed);
      if (std::ranges::min(sweep_.challenger_speeds) < kLeastGain * to_beat) return Verdict::within_noise;
    }
    return Verdict::kept;
  }

  void fill_in_defaults() {
    for (Candidate& candidate : sweep_.candidates) {
      if (settings_of(candidate) == sweep_.defaults) candidate.result = {usual_seconds_, sweep_.default_speed()};
    }
  }

 private:
  EngineOptions settings_of(const Candidate& candidate) const {
    EngineOptions settings = sweep_.defaults;
    candidate.apply(settings);
    return settings;
  }

  bool has_tried_all() const {
    return std::ranges::all_of(sweep_.candidates, [&](const Candidate& candidate) {
      return candidate.result || settings_of(candidate) == sweep_.defaults;
    });
  }

  bool has_time_for(int measurements) const { return measurements * usual_seconds_ <= left_; }

  Measurement timed(const EngineOptions& settings) {
    const Measurement result = measure_(settings);
    left_ -= result.seconds;
    return result;
  }

  double measure_defaults() {
    const Measurement result = timed(sweep_.defaults);
    usual_seconds_ = result.seconds;
    return sweep_.default_speeds.emplace_back(result.speed);
  }

  Sweep& sweep_;
  double left_;
  double usual_seconds_ = 0;
  const std::function<Measurement(const EngineOptions&)>& measure_;
};

}  // namespace

std::vector<Candidate> candidates_for(int cores, int most_chunks, bool has_variants) {
  std::vector<Candidate> candidates = batch_candidates(std::min(most_chunks, kLargestSweptBatch));
  for (int threads = 1; threads <= std::min(cores, kMostThreads); threads *= 2) {
    candidates.push_back({"threads", threads, [=](EngineOptions& options) {
                            options.replicas = cores / threads;
                            options.threads = divide_up(cores, options.replicas);
                          }});
  }
  const auto vary = [&](const char* name, int KernelVariant::*member, std::initializer_list<int> values) {
    for (const int value : values) {
      candidates.push_back({name, value, [=](EngineOptions& options) { options.variant.*member = value; }});
    }
  };
  if (has_variants) {
    vary("tile_rows", &KernelVariant::tile_rows, {4, 5, 6});
    vary("slab_rows", &KernelVariant::slab_rows, {132, 264, 516});
    vary("prefetch_blocks", &KernelVariant::prefetch_blocks, {0, 1, 2});
  }
  return candidates;
}

std::vector<Candidate> gpu_candidates_for(int gpus, int most_chunks) {
  std::vector<Candidate> candidates = batch_candidates(most_chunks);
  for (int replicas = gpus; replicas <= kMostTunedReplicasPerGpu * gpus; replicas += gpus) {
    candidates.push_back({"replicas", replicas, [replicas](EngineOptions& options) { options.replicas = replicas; }});
  }
  return candidates;
}

int measurements_for(const std::vector<Candidate>& candidates) {
  const int count = static_cast<int>(candidates.size());
  return 1 + count + count / kCandidatesBetweenDefaults + 2 * kFinalRounds;
}

double Sweep::default_speed() const { return median_of(default_speeds); }

double Sweep::noise() const {
  return (std::ranges::max(default_speeds) - std::ranges::min(default_speeds)) / default_speed();
}

double Sweep::best_speed() const { return median_of(verdict == Verdict::kept ? challenger_speeds : default_speeds); }

Sweep run_sweep(const EngineOptions& defaults, std::vector<Candidate> candidates, double budget_seconds,
                const std::function<Measurement(const EngineOptions&)>& measure) {
  Sweep sweep{defaults, std::move(candidates)};
  Sweeper sweeper(sweep, budget_seconds, measure);
  sweeper.try_candidates();
  sweeper.choose_challenger();
  sweep.verdict = sweeper.hold_final();
  sweeper.fill_in_defaults();
  return sweep;
}

}  // namespace voxmill
