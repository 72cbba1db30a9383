#include "runtime/work_queue.h"

#include <gmock/gmock.h>

namespace voxmill {
namespace {

TEST(WorkQueue, AReplicaTakesItsOwnWorkAndThenSteals) {
  WorkQueue queue(2, 1000);
  for (const int rows : {300, 100, 90, 80}) queue.push({.rows = rows}, {});
  EXPECT_FALSE(queue.take(0, 50));
  std::vector<int> taken;
  for (const int room : {95, 500, 500, 500}) taken.push_back(queue.take(1, room).value_or(Work{}).rows);
  EXPECT_THAT(taken, testing::ElementsAre(90, 100, 80, 300));
  EXPECT_TRUE(queue.is_empty());
}

TEST(WorkQueue, TheUrgentChunksOfSeveralClientsTakeTurns) {
  WorkQueue queue(1, 1000);
  for (const std::size_t client : {1, 1, 1, 2, 2, 3}) queue.push({.is_urgent = true, .client = client}, {});
  std::vector<std::size_t> order;
  while (const std::optional<Work> work = queue.take(0, 1000)) order.push_back(work->client);
  EXPECT_EQ(order, (std::vector<std::size_t>{1, 2, 3, 1, 2, 1}));
}

TEST(WorkQueue, AClosedLaneHandsOnAllItsWorkAndTheLastStaysOpen) {
  WorkQueue queue(2, 1000);
  for (const int rows : {100, 110, 120, 130}) queue.push({.rows = rows}, {});
  std::deque<Work> batch{queue.take(0, 500).value_or(Work{})};
  EXPECT_TRUE(queue.close_lane(0, batch));
  EXPECT_TRUE(batch.empty());
  EXPECT_FALSE(queue.close_lane(1, batch));
  EXPECT_EQ(queue.size(), 4);
  std::vector<int> taken;
  while (const std::optional<Work> work = queue.take(1, 500)) taken.push_back(work->rows);
  EXPECT_THAT(taken, testing::ElementsAre(100, 120, 110, 130));
}

TEST(WorkQueue, UrgentWorkPassesAFullQueueButCannotStarveIt) {
  WorkQueue queue(1, 200);
  queue.push({.rows = 300}, {});
  EXPECT_FALSE(queue.take_urgent(500));
  for (const int rows : {110, 120, 130}) queue.push({.rows = rows, .is_urgent = true}, {});
  std::vector<int> taken;
  while (const std::optional<Work> work = queue.take_urgent(500)) taken.push_back(work->rows);
  while (const std::optional<Work> work = queue.take(0, 500)) taken.push_back(work->rows);
  EXPECT_THAT(taken, testing::ElementsAre(110, 120, 300, 130));
}

}  // namespace
}  // namespace voxmill
