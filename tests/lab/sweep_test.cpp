#include "lab/tune/sweep.h"

#include <gmock/gmock.h>

#include <random>

namespace voxmill {
namespace {

const EngineOptions kDefaults{.replicas = 4, .threads = 1, .batch_size = 16};

// Every measurement takes a second, on a machine that exists only here.
class Sweeping : public testing::Test {
 protected:
  Sweep sweep(const std::function<double(const EngineOptions&)>& speed_of, double budget = 100) {
    measurements_ = 0;
    return run_sweep(kDefaults, candidates_for(4, 128, true), budget, [&](const EngineOptions& options) {
      ++measurements_;
      return Measurement{1, speed_of(options), changes_output_(options)};
    });
  }

  std::function<bool(const EngineOptions&)> changes_output_ = [](const EngineOptions&) { return false; };
  int measurements_ = 0;
};

double favouring_some(const EngineOptions& options) {
  return 40 +
         (options.batch_size == 4   ? 3
          : options.batch_size < 16 ? 2
                                    : 0) +
         (options.threads == 2 ? 2 : 0) + (options.variant.tile_rows == 4 ? 2 : 0) -
         (options.variant.prefetch_blocks == 0 ? 5 : 0);
}

TEST_F(Sweeping, KeepsTheBestValueOfEachSetting) {
  const Sweep result = sweep(favouring_some);
  EXPECT_EQ(result.best(), (EngineOptions{2, 2, 4, {.tile_rows = 4}}));
  EXPECT_EQ(result.best_speed(), 47);
  EXPECT_LE(measurements_, measurements_for(result.candidates));
}

TEST_F(Sweeping, RejectsWhatChangesTheOutputAloneOrTogether) {
  changes_output_ = [](const EngineOptions& options) { return options.batch_size == 4 || options.threads == 2; };
  EXPECT_EQ(sweep(favouring_some).best(), (EngineOptions{4, 1, 1, {.tile_rows = 4}}));

  changes_output_ = [](const EngineOptions& options) { return options.batch_size == 4 && options.threads == 2; };
  const Sweep result = sweep(favouring_some);
  EXPECT_EQ(result.verdict, Verdict::changes_output);
  EXPECT_EQ(result.best(), kDefaults);
}

TEST_F(Sweeping, SeldomKeepsNoiseAndNeverDrift) {
  std::mt19937 random(1);
  int kept = 0;
  for (int run = 0; run < 300; ++run) {
    kept += sweep([&](const EngineOptions&) { return 40 + static_cast<double>(random() % 1000) / 100; }).verdict ==
            Verdict::kept;
  }
  EXPECT_LE(kept, 9);
  for (const double drift : {-1.0, 1.0}) {
    EXPECT_EQ(sweep([&](const EngineOptions&) { return 50 + drift * measurements_; }).best(), kDefaults);
  }
}

TEST_F(Sweeping, ClaimsNoLackOfGainUnlessItTriedAll) {
  const auto level = [](const EngineOptions&) { return 40.0; };
  EXPECT_EQ(sweep(level).verdict, Verdict::no_gain);
  EXPECT_EQ(sweep(level, 10).verdict, Verdict::out_of_time);
}

TEST_F(Sweeping, KeepsNoBatchSizeThatTheSampleLeftUnfilled) {
  std::vector<Candidate> candidates = candidates_for(4, 128, false);
  for (Candidate& candidate : candidates) candidate.is_filled = candidate.value < 128;
  const auto measure = [](const EngineOptions& options) { return Measurement{1, 40.0 + options.batch_size}; };
  EXPECT_EQ(run_sweep(kDefaults, candidates, 100, measure).best().batch_size, 64);
}

TEST_F(Sweeping, GivesEachGpuTheSameReplicasAndKeepsWhatFitsThoughItsWordsDiffer) {
  const auto measure = [](const EngineOptions& options) {
    if (options.replicas > 10) return Measurement{.seconds = 1, .is_out_of_memory = true};
    return Measurement{1, 40.0 + 10 * options.replicas + options.batch_size, false, options.batch_size != 128};
  };
  const Sweep result = run_sweep({6, 1, 128}, gpu_candidates_for(2, 256), 100, measure);
  EXPECT_EQ(result.best(), (EngineOptions{10, 1, 256}));
  std::vector<int> replicas;
  for (const Candidate& candidate : result.candidates) {
    if (candidate.setting != "batch_size") replicas.push_back(candidate.value);
  }
  EXPECT_THAT(replicas, testing::ElementsAre(2, 4, 6, 8, 10, 12));
}

TEST_F(Sweeping, StaysWithinItsBudgetAndTriesBatchSizesFirst) {
  for (int budget = 1; budget < 30; ++budget) {
    const Sweep result = sweep(favouring_some, budget);
    EXPECT_LE(measurements_, budget);
    EXPECT_EQ(result.candidates[7].result.has_value(), budget >= 8) << budget;
    if (budget != 16) {
      EXPECT_EQ(result.verdict == Verdict::kept, budget > 16) << budget;
    }
  }
}

}  // namespace
}  // namespace voxmill
