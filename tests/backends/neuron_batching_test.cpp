#include "backends/neuron/batching.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "support/seeded_check.h"

namespace voxmill::neuron {
namespace {

std::vector<Bucket> usual_buckets() { return {{1, {{0, 100}}}, {8, {{0, 100}}}, {1, {{0, 10}}}, {8, {{0, 10}}}}; }

TEST(NeuronBatching, EverySequenceGoesOnceThroughABucketThatHoldsIt) {
  const std::vector<Bucket> buckets = usual_buckets();
  EXPECT_TRUE(test::seeded_check([&] {
    const auto lengths = *rc::gen::container<std::vector<int>>(rc::gen::inRange(0, 101));
    std::vector<int> runs(lengths.size());
    for (const Group& group : plan_groups({{0, lengths}}, buckets)) {
      RC_ASSERT(std::ssize(group.sequences) <= buckets[group.bucket].sequences);
      for (const int sequence : group.sequences) {
        RC_ASSERT(lengths[sequence] <= buckets[group.bucket].rows.at(0));
        ++runs[sequence];
      }
    }
    RC_ASSERT(runs == std::vector<int>(lengths.size(), 1));
  }));
}

TEST(NeuronBatching, OneLongSequenceDoesNotPadTheShortOnes) {
  const std::vector<Group> groups = plan_groups({{0, {9, 9, 9, 95, 9, 9, 9}}}, usual_buckets());
  EXPECT_THAT(groups, testing::ElementsAre(testing::FieldsAre(0, std::vector{3}),
                                           testing::FieldsAre(3, std::vector{0, 1, 2, 4, 5, 6})));
  EXPECT_THROW(plan_groups({{0, {101}}}, usual_buckets()), Error);
}

}  // namespace
}  // namespace voxmill::neuron
