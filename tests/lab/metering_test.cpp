#include "lab/profile/metering.h"

#include <gmock/gmock.h>

#include <ctime>

#include "lab/random_program.h"
#include "lab/tune/sample.h"
#include "lab/uncached.h"
#include "support/sounds.h"
#include "support/temp_folder.h"
#include "support/tiny_checkpoint.h"

namespace voxmill {
namespace {

class Talk final : public SampleSource {
 public:
  explicit Talk(double seconds) : samples_(test::Sound(0.01F).talk(seconds).samples) {}

  std::size_t read(std::span<float> samples) override {
    const std::size_t count = std::min(samples.size(), left_.size());
    std::ranges::copy(left_.first(count), samples.begin());
    left_ = left_.subspan(count);
    return count;
  }

 private:
  std::vector<float> samples_;
  std::span<const float> left_ = samples_;
};

TrialInput talk(double seconds) {
  return {"talk", [=] { return std::make_unique<Talk>(seconds); }};
}

TEST(Metering, ChangesNoTranscriptAndCountsEveryRowWithHelpersToo) {
  const test::TempFolder folder;
  test::write_tiny_checkpoint(folder.path());
  const LoadedModel model = load_uncached(folder.path(), Precision::int8);
  std::vector inputs{talk(2), talk(4), talk(2)};
  const Trial plain = run_trial(model, {}, inputs);

  for (const EngineOptions& options : {EngineOptions{2, 1, 1}, EngineOptions{1, 2, 8}}) {
    const double origin = wall_seconds();
    Ledger ledger(origin, inputs.size());
    std::vector<TrialInput> watched = inputs;
    for (TrialInput& input : watched) input.open = metered(input.open, ledger);
    const Trial trial = run_trial(metered(model, ledger), options, watched);
    Profile profile{.cores = 2, .settings = options, .seconds = wall_seconds() - origin};
    ledger.close(profile);

    for (std::size_t at = 0; at < inputs.size(); ++at) {
      EXPECT_EQ(std::get<Transcript>(trial.outcomes[at]), std::get<Transcript>(plain.outcomes[at]));
    }
    EXPECT_EQ(std::ranges::find(profile.costs, "encoder/subsample", &Cost::name)->demand.rows, 25 + 50 + 25);
  }
}

// Idle time is what the other rows leave, so their sum cannot show time that was lost. The process's own clock can.
TEST(Metering, AccountsForTheProcessorTimeThatWasSpent) {
  const test::TempFolder folder;
  test::write_tiny_checkpoint(folder.path());
  const LoadedModel model = load_uncached(folder.path(), Precision::float32);
  std::vector inputs(8, talk(30));
  const double origin = wall_seconds();
  Ledger ledger(origin, inputs.size());
  for (TrialInput& input : inputs) input.open = metered(input.open, ledger);
  const LoadedModel watched = metered(model, ledger);
  const std::clock_t before = std::clock();
  run_trial(watched, {1, 1, 1}, inputs);
  const double spent = static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC;
  Profile profile{.cores = 1, .settings = {1, 1, 1}, .seconds = wall_seconds() - origin};
  ledger.close(profile);

  double counted = 0;
  for (const Cost& cost : profile.costs) {
    const bool is_work = cost.kind == CostKind::kernel || cost.kind == CostKind::search || cost.kind == CostKind::audio;
    if (is_work) counted += cost.seconds;
  }
  EXPECT_THAT(counted / spent, testing::AllOf(testing::Gt(0.85), testing::Lt(1.01)));
}

// Two cores for ten seconds, in which one replica had work for six and the other for two.
TEST(Ledger, TellsWaitingForAudioFromTheEndOfTheJob) {
  const auto seconds_of = [](std::size_t unread, EngineOptions settings, std::string_view name) {
    const double origin = wall_seconds();
    Ledger ledger(origin, 1 + unread);
    ledger.finish_reading_one();
    for (const double busy : {6.0, 2.0}) {
      Page& page = ledger.new_replica();
      page.cost("work", CostKind::search).seconds = busy;
      page.free_since += busy;
    }
    Profile profile{.cores = unread > 1 ? 4 : 2, .settings = settings, .seconds = 10};
    ledger.close(profile);
    return std::round(std::ranges::find(profile.costs, name, &Cost::name)->seconds);
  };
  EXPECT_EQ(seconds_of(1, {2, 1}, "queue waits"), 6);
  EXPECT_EQ(seconds_of(0, {2, 1}, "queue waits"), 0);
  EXPECT_EQ(seconds_of(0, {2, 1}, "idle replicas"), 6);
  EXPECT_EQ(seconds_of(2, {2, 1}, "unused cores"), 5);
}

// Two GPUs for ten seconds, each of which had a replica in its nodes for six.
TEST(Ledger, ChargesGpusOnlyForHostWorkThatNothingHid) {
  const auto costs_with = [](double searching) {
    Ledger ledger(wall_seconds(), 1);
    ledger.this_reader().cost("decoding audio", CostKind::audio).seconds = 8;
    ledger.finish_reading_one();
    for (int replica = 0; replica < 2; ++replica) {
      Page& page = ledger.new_replica();
      page.cost("work", CostKind::kernel) = {"work", CostKind::kernel, 6, 1};
      page.beside_gpu = searching;
    }
    Profile profile{.model = {.gpus = {"a", "b"}}, .cores = 16, .settings = {2, 1}, .seconds = 10};
    ledger.close(profile);
    std::map<std::string, double> costs;
    for (const Cost& cost : profile.costs) {
      if (cost.seconds > 0.5) costs[cost.name] = std::round(cost.seconds);
    }
    return costs;
  };
  using testing::Pair;
  EXPECT_THAT(costs_with(1),
              testing::ElementsAre(Pair("idle replicas", 3), Pair("search on the host", 1), Pair("work", 6)));
  EXPECT_THAT(costs_with(9), testing::ElementsAre(Pair("search on the host", 4), Pair("work", 6)));
}

TEST(Demand, CountsBytesInTheFormatsOfTheDevice) {
  RandomProgram random;
  const Value hidden = random.g.linear(random.input(random.space_of({10}), 16), random.layer(32, 16, 32));
  random.g.output(random.g.linear(hidden, random.layer(8, 32, 8)));
  const auto bytes_on = [&](const char* device, Precision precision) {
    DemandCounter counter(random.program, *device_named(device), precision);
    counter.set_lengths({0}, std::array{10});
    const Demand demand = counter.demand_of(random.program.graphs[0].nodes[0]);
    return std::pair<int, int>(demand.weight_bytes, demand.value_bytes);
  };
  EXPECT_EQ(bytes_on("cpu", Precision::int8), std::pair(32 * 16, 10 * (16 * 4 + 32 * 4)));
  EXPECT_EQ(bytes_on("cuda", Precision::bfloat16), std::pair(32 * 16 * 2, 10 * (16 * 4 + 32 * 2)));
  EXPECT_EQ(bytes_on("cuda", Precision::float32), std::pair(32 * 16 * 4, 10 * (16 * 4 + 32 * 4)));
}

TEST(Sample, RepeatsShortInputsCutsLongOnesAndDropsBadOnes) {
  const TrialInput bad{"bad", []() -> std::unique_ptr<SampleSource> { throw Error(ErrorCode::not_audio, "no audio"); }};
  std::vector<std::string> failures;
  std::vector inputs{talk(4), bad};
  EXPECT_EQ(take_sample(inputs, 18, 100, failures).audio_seconds, 20);
  EXPECT_EQ(take_sample(inputs, 18, 3, failures).chunks, 3);
  EXPECT_THAT(failures, testing::ElementsAre("bad: no audio"));
  inputs = {talk(50)};
  EXPECT_EQ(take_sample(inputs, 40, 100, failures).audio_seconds, 40);
}

}  // namespace
}  // namespace voxmill
