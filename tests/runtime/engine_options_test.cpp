#include "runtime/engine_options.h"

#include <gtest/gtest.h>

namespace voxmill {
namespace {

TEST(EngineOptions, WithMemoryForFewReplicasTheOtherCoresGetThreads) {
  EXPECT_EQ(with_defaults({}, 64, 16, 0, 8), (EngineOptions{8, 8, 16}));
  EXPECT_EQ(with_defaults({.threads = 16}, 64, 16, 0, 8), (EngineOptions{4, 16, 16}));
  EXPECT_EQ(with_defaults({.replicas = 32}, 64, 16, 0, 8), (EngineOptions{32, 2, 16}));
}

TEST(EngineOptions, ReplicasFollowTheMemoryThatTheWeightsLeave) {
  Program program;
  program.tensors.push_back({.kind = TensorKind::matrix, .rows = 30'000, .columns = 20'000});
  EXPECT_EQ(replicas_within(0.5e9, program), 2);
  EXPECT_EQ(replicas_within(1e9, program), 12);
  EXPECT_EQ(replicas_within(1e12, program), EngineOptions::kMaxReplicas);
}

}  // namespace
}  // namespace voxmill
