#include "lab/profile/diagnosis.h"

#include <gmock/gmock.h>

namespace voxmill {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;

// The figures in these tests are some rows of real profiles, on two Zen 4 cores.
std::vector<Diagnosis> recorded(double seconds, const Peaks& peaks, std::vector<Cost> costs) {
  return diagnose({.cores = 2, .peaks = peaks, .seconds = seconds, .costs = std::move(costs)});
}

std::vector<std::string> bounds_of(const std::vector<Diagnosis>& diagnoses) {
  std::vector<std::string> bounds(diagnoses.size());
  std::ranges::transform(diagnoses, bounds.begin(), &Diagnosis::bound);
  return bounds;
}

TEST(Diagnosis, TheDefaultsAreBoundByArithmeticAndSmallCostsAreLeftOut) {
  const auto found = recorded(
      7.369, {4.127e+11, 1.039e+11, 2.16e+10, 1.028e+11},
      {{"encoder/linear_int8", CostKind::kernel, 5.804, 1746, true, true, {4.021e+12, 5.256e+09, 1.16e+10, 668330}},
       {"encoder/attention", CostKind::kernel, 0.6873, 216, false, false, {9.986e+10, 0, 1.355e+09, 82680}},
       {"loading the model", CostKind::loading, 0.03474}});
  ASSERT_THAT(bounds_of(found), ElementsAre("arithmetic", "arithmetic"));
  EXPECT_THAT(found[0].evidence, HasSubstr("84% of the int8 peak"));
  EXPECT_THAT(found[0].most_saving, DoubleNear(0.93, 0.01));
  EXPECT_THAT(found[1].evidence, HasSubstr("70% of the float peak"));
  EXPECT_NE(found[0].advice, found[1].advice);
}

TEST(Diagnosis, WhisperInBatchesOfOneReloadsItsWeights) {
  const auto found = recorded(
      1.86, {4.167e+11, 1.037e+11, 1.674e+10, 9.268e+10},
      {{"decoder/linear_int8", CostKind::kernel, 0.2594, 6623, true, true, {1.85e+10, 8.695e+09, 9.444e+07, 7277}},
       {"decoder/cached_attention",
        CostKind::kernel,
        0.1184,
        2148,
        false,
        false,
        {3.682e+09, 3.682e+09, 1.181e+07, 2364}}});
  ASSERT_THAT(bounds_of(found), ElementsAre("reloading_weights", "reading_caches"));
  EXPECT_THAT(found[0].advice, HasSubstr("--batch-size"));
  EXPECT_THAT(found[0].most_saving, DoubleNear(0.237, 0.002));
}

TEST(Diagnosis, SharesTheEncodersTimeAmongWhatItHeard) {
  const auto found =
      diagnose({.cores = 2,
                .peaks = {4e11, 1e11, 2e10, 1e11},
                .seconds = 10,
                .effort = {.speech = 60, .pauses = 1, .retries = 39},
                .costs = {{"encoder/attention", CostKind::kernel, 8, 1, false, false, {1e12, 0, 1e9, 1}}}});
  ASSERT_THAT(bounds_of(found), ElementsAre("arithmetic", "second_tries"));
  EXPECT_THAT(found[1].most_saving, DoubleNear(3.12, 0.01));
}

TEST(Diagnosis, ASlowPipeStarvesTheReplicas) {
  const auto found = recorded(
      5.148, {4.229e+11, 1.047e+11, 1.859e+10, 9.941e+10},
      {{"queue waits", CostKind::queue_waits, 3.957},
       {"encoder/linear_int8", CostKind::kernel, 0.8659, 388, true, true, {5.848e+11, 1.168e+09, 1.687e+09, 97194}},
       {"idle replicas", CostKind::idle, 0.01472}});
  EXPECT_THAT(bounds_of(found), ElementsAre("starved_replicas", "arithmetic"));
}

TEST(Diagnosis, OneReplicaLeavesItsHelperIdle) {
  const auto found =
      recorded(1.118, {4.176e+11, 1.049e+11, 1.443e+10, 1.002e+11}, {{"idle replicas", CostKind::idle, 0.1089}});
  EXPECT_THAT(bounds_of(found), ElementsAre("unbalanced_replicas"));
}

// These figures are made up.
TEST(Diagnosis, GpusShareTheRooflineAndGetTheirOwnAdvice) {
  const auto found =
      diagnose({.model = {.gpus = {"a", "b"}},
                .cores = 16,
                .peaks = {1e14, 1e13, 1e12, 1e12},
                .seconds = 2,
                .costs = {{"encoder/linear_bfloat16", CostKind::kernel, 1, 100, true, true, {1.8e14, 1e9, 1e10, 8e5}},
                          {"search on the host", CostKind::search, 0.5},
                          {"launches and copies", CostKind::launches, 0.5}}});
  ASSERT_THAT(bounds_of(found), ElementsAre("arithmetic", "host_code", "launches"));
  EXPECT_THAT(found[0].evidence, HasSubstr("90% of the tensor core peak"));
  EXPECT_THAT(found[0].advice, HasSubstr("GPUs"));
  EXPECT_THAT(found[1].advice, HasSubstr("--replicas"));
}

}  // namespace
}  // namespace voxmill
