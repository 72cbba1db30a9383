// The CUDA back end on the stand-in.

#include <stand_in.h>

#include <cstdlib>
#include <random>
#include <thread>

#include "backends/cpu/cpu_backend.h"
#include "backends/cuda/cuda_backend.h"
#include "backends/cuda/runtime/replayer.h"
#include "backends/reference/reference_backend.h"
#include "lab/batch_check.h"
#include "lab/op_checks.h"
#include "lab/uncached.h"
#include "support/errors.h"
#include "support/sounds.h"
#include "support/temp_folder.h"
#include "support/tiny_checkpoint.h"

namespace voxmill {
namespace {

using test::FailsWith;

class OnStandIn : public testing::Test {
 protected:
  ~OnStandIn() override {
    for (const char* name : {"STAND_IN_GPUS", "STAND_IN_MEMORY_MIB", "STAND_IN_MAJOR", "STAND_IN_NO_EPILOGUES",
                             "VOXMILL_CUDA_EPILOGUES", "VOXMILL_CUDA_GRAPHS"})
      ::unsetenv(name);
    is_guest_in_process = false;
    EXPECT_EQ(stand_in::bytes_in_use(0), 0U);
  }

  std::unique_ptr<Backend> bind(Precision precision = Precision::bfloat16) const {
    return make_uncached_backend(random_.program, precision, cuda::device());
  }

  std::unique_ptr<Executor> executor_of(const Backend& backend) { return backend.make_executor(team_, {}); }

  RandomProgram random_;
  ThreadTeam team_{1};
};

TEST_F(OnStandIn, EveryOpMatchesTheReferenceInEveryPrecision) {
  for (const Precision precision : {Precision::bfloat16, Precision::float16, Precision::float32}) {
    const auto make = [&](const Program& program) { return make_uncached_backend(program, precision, cuda::device()); };
    for (const OpCheck& check : check_ops(make, precision, cuda::device())) {
      EXPECT_TRUE(check.passed()) << check.name << " in " << name_of(precision) << ": " << check.decibels << " dB";
    }
  }
}

TEST_F(OnStandIn, ACapturedGraphServesEveryShapeOfItsBucket) {
  const Space space = random_.space_of({200});
  const Value input = random_.input(space, 16);
  const Value qkv = random_.g.linear(random_.g.normalize("normalize", input, 0.1F), random_.layer(96, 16, 96));
  const Value mixed = random_.g.relative_attention(
      qkv.slice(0, 32), qkv.slice(32, 32), qkv.slice(64, 32),
      {"attention", 2, random_.weight(1, 32), random_.weight(1, 32), random_.weight(2 * 399, 16)});
  const Value output = random_.g.output(random_.g.depthwise_conv1d(mixed, random_.layer(9, 32, 32)));
  const auto gpu = bind(Precision::float16);
  const auto reference = make_reference_backend(random_.program);
  const std::array executors{executor_of(*reference), executor_of(*gpu)};

  const stand_in::Counts before = stand_in::counts();
  std::mt19937 random(1);
  constexpr int kRuns = 12;
  for (int run = 0; run < kRuns; ++run) {
    std::vector<int> lengths(3 + run % 2);
    const int rows = 129 + static_cast<int>(random() % 16);
    for (int left = rows; int& length : lengths) {
      length = &length == &lengths.back() ? left : static_cast<int>(random() % (left + 1));
      left -= length;
    }
    for (const auto& executor : executors) {
      executor->set_lengths(space, lengths);
      executor->write(input, 0, random_values(rows * 16, run, -1, 1));
      executor->run({0});
    }
    EXPECT_GT(decibels_of(executors[0]->read(output), executors[1]->read(output)), 58) << run;
  }
  EXPECT_EQ(stand_in::counts().graphs_instantiated - before.graphs_instantiated, 1);
  EXPECT_EQ(stand_in::counts().graphs_launched - before.graphs_launched, kRuns - 1);
}

TEST_F(OnStandIn, ProductsAreRightWithoutEpilogues) {
  const auto make = [&](const Program& program) {
    return make_uncached_backend(program, Precision::bfloat16, cuda::device());
  };
  for (const auto& [name, value] : {std::pair("VOXMILL_CUDA_EPILOGUES", "0"), {"STAND_IN_NO_EPILOGUES", "1"}}) {
    const int before = cuda::device().fallbacks()["missing_epilogues"];
    ::setenv(name, value, 1);
    for (const OpCheck& check : check_ops(make, Precision::bfloat16, cuda::device())) {
      EXPECT_EQ(check.fault, "") << check.name << ": " << check.decibels << " dB";
    }
    ::unsetenv(name);
    EXPECT_EQ(cuda::device().fallbacks()["missing_epilogues"] > before, *value == '1');
  }
}

TEST_F(OnStandIn, AGuestCapturesOnlyIfAskedAndNeitherSpinsNorChangesTheCurrentGpu) {
  ::setenv("STAND_IN_GPUS", "3", 1);
  random_.g.output(random_.g.normalize("normalize", random_.input(random_.space_of({8}), 16), 0.1F));
  is_guest_in_process = true;
  for (const char* graphs : {"", "1", "0"}) {
    ::setenv("VOXMILL_CUDA_GRAPHS", graphs, 1);
    cuda::use_gpu(1);
    const stand_in::Counts before = stand_in::counts();
    {
      const auto backend = bind();
      const auto executor = executor_of(*backend);
      std::jthread([&] {
        for (int run = 0; run < 3; ++run) {
          random_.feed(*executor);
          executor->run({0});
          executor->finish();
        }
      }).join();
      EXPECT_EQ(stand_in::counts().spinning_waits, before.spinning_waits);
    }
    EXPECT_EQ(stand_in::counts().graphs_instantiated - before.graphs_instantiated, *graphs == '1' ? 1 : 0);
    int current = 0;
    cudaGetDevice(&current);
    EXPECT_EQ(current, 1);
  }
  cuda::use_gpu(0);
}

TEST_F(OnStandIn, WorkWhoseCaptureIsSpoiltIsQueuedPlainly) {
  const cuda::Stream stream = cuda::make_stream();
  cuda::Replayer replayer(stream.get());
  const int before = cuda::device().fallbacks()["failed_captures"];
  int completed = 0;
  for (int run = 0; run < 6; ++run) {
    replayer.queue({1}, [&] {
      cuda::wait_for(stream.get());
      ++completed;
    });
  }
  EXPECT_EQ(completed, 6);
  EXPECT_EQ(cuda::device().fallbacks()["failed_captures"] - before, 2);
}

TEST_F(OnStandIn, AStepWaitsOnceAndBringsBackOnlyItsChoices) {
  const Space rows = random_.space_of({8});
  const Value state = random_.g.state("state", 8, 16);
  const Value slots = random_.indices(rows, 1, [](int row, int /*column*/) { return row; });
  const Value logits = random_.g.linear(random_.g.gather(state, slots), random_.layer(1000, 16, 1000));
  const Value tokens = random_.g.output(random_.g.select("tokens", logits.slice(0, 995)));
  const Value durations = random_.g.output(random_.g.select("durations", logits.slice(995, 5)));
  const auto backend = bind();
  const auto executor = executor_of(*backend);
  const stand_in::Counts before = stand_in::counts();
  constexpr int kSteps = 5;
  for (int step = 0; step < kSteps; ++step) {
    random_.feed(*executor);
    executor->run({0});
    EXPECT_EQ(executor->read(tokens).size() + executor->read(durations).size(), 32U);
  }
  EXPECT_EQ(stand_in::counts().synchronisations - before.synchronisations, kSteps);
  EXPECT_EQ(stand_in::counts().bytes_to_host - before.bytes_to_host, kSteps * 32 * 4);
}

TEST_F(OnStandIn, EachGpuHoldsTheWeightsOnceAndTheReplicasInTurn) {
  ::setenv("STAND_IN_GPUS", "2", 1);
  const Value output =
      random_.g.output(random_.g.linear(random_.input(random_.space_of({3}), 512), random_.layer(512, 512, 512)));
  const auto backend = bind();
  const std::size_t weights = stand_in::bytes_in_use(0);
  EXPECT_EQ(weights, 512U * (512 * 2 + 4));
  EXPECT_EQ(stand_in::bytes_in_use(1), weights);

  const std::int64_t uploaded = stand_in::counts().bytes_to_device;
  const std::array executors{executor_of(*backend), executor_of(*backend), executor_of(*backend)};
  EXPECT_EQ(stand_in::counts().bytes_to_device, uploaded);
  EXPECT_EQ(stand_in::bytes_in_use(0) - weights, 2 * (stand_in::bytes_in_use(1) - weights));
  for (const auto& executor : executors) {
    random_.feed(*executor);
    executor->run({0});
  }
  EXPECT_TRUE(std::ranges::equal(executors[0]->read(output), executors[1]->read(output)));
}

TEST_F(OnStandIn, ANodeBeyondTheKernelsIsRefusedWhenTheGraphIsBound) {
  const Value input = random_.input(random_.space_of({3}), 260);
  random_.g.output(random_.g.attention("wide", input, input, input, 1));
  EXPECT_THAT([&] { bind(); }, FailsWith(ErrorCode::unsupported, "cannot run wide"));
}

TEST_F(OnStandIn, AStrayIndexNeverReachesAKernel) {
  const Value indices = random_.indices(random_.space_of({3}), 1, [](int row, int /*column*/) { return 2 * row; });
  random_.g.output(random_.g.gather(random_.g.table(random_.weight(4, 8)), indices));
  const auto backend = bind();
  const auto executor = executor_of(*backend);
  random_.feed(*executor);
  EXPECT_THAT([&] { executor->run({0}); }, FailsWith(ErrorCode::internal, "the index 4"));
}

TEST_F(OnStandIn, AReplicaThatDoesNotFitFailsClearlyAndKeepsNothing) {
  ::setenv("STAND_IN_MEMORY_MIB", "40", 1);
  random_.g.output(random_.g.normalize("normalize", random_.input(random_.space_of({3}), 8), 1));
  const auto backend = bind();
  const auto first = executor_of(*backend);
  const std::size_t in_use = stand_in::bytes_in_use(0);
  EXPECT_THAT([&] { executor_of(*backend); }, FailsWith(ErrorCode::no_device, "out of GPU memory"));
  EXPECT_EQ(stand_in::bytes_in_use(0), in_use);
}

TEST_F(OnStandIn, AGpuThatIsTooOldIsNamed) {
  ::setenv("STAND_IN_MAJOR", "7", 1);
  EXPECT_THAT(cuda::find_gpus, FailsWith(ErrorCode::no_device, "compute capability 7"));
}

class ModelOnStandIn : public OnStandIn {
 protected:
  ModelOnStandIn() {
    for (unsigned seed = 1; seed <= 8; ++seed) chunks_.push_back(test::Sound(0.001F, seed).talk(0.3 * seed).samples);
  }

  std::vector<std::vector<int>> tokens_on(const Device& device) {
    const LoadedModel loaded = load_uncached(folder_.path(), Precision::float32, device);
    const auto executor = executor_of(*loaded.backend);
    const std::vector<Recognized> results = recognize(loaded.network->as<SpeechModel>(), *executor, chunks_, {}, 8);
    std::vector<std::vector<int>> tokens(results.size());
    std::ranges::transform(results, tokens.begin(), &Recognized::tokens);
    return tokens;
  }

  test::TempFolder folder_;
  std::vector<std::vector<float>> chunks_;
};

TEST_F(ModelOnStandIn, EveryHeadGivesTheCpusTokens) {
  for (const char* head : {"tdt", "rnnt", "ctc"}) {
    test::write_tiny_checkpoint(folder_.path(), head);
    const auto expected = tokens_on(host_device());
    ASSERT_GT(expected.back().size(), 3U) << head;
    EXPECT_EQ(tokens_on(cuda::device()), expected) << head;
  }
}

TEST_F(ModelOnStandIn, WhisperGivesTheCpusTokens) {
  test::write_tiny_whisper(folder_.path());
  chunks_.erase(chunks_.begin(), chunks_.end() - 2);
  const auto expected = tokens_on(host_device());
  ASSERT_FALSE(expected.back().empty());
  EXPECT_EQ(tokens_on(cuda::device()), expected);
}

}  // namespace
}  // namespace voxmill
