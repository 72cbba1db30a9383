#include "jobs/result_queue.h"

#include <gtest/gtest.h>

#include <chrono>
#include <future>

namespace voxmill {
namespace {

using Order = ResultQueue::Order;

constexpr std::size_t kRoom = 100'000;
constexpr std::chrono::milliseconds kMoment{50};

ResultQueue::Ticket add(ResultQueue& queue, const std::string& label) {
  return queue.add({.label = label}, {}).value();
}

Transcript too_large_for_the_room() { return {.words = std::vector<Word>(kRoom / sizeof(Word) + 1)}; }

std::string labels_after_finishing_out_of_order(Order order) {
  ResultQueue queue(order, kRoom);
  const std::vector tickets = {add(queue, "a"), add(queue, "b"), add(queue, "c")};
  for (const int index : {1, 2, 0}) queue.finish(tickets[index], Transcript{});
  queue.close();
  std::string labels;
  while (const std::optional<Result> result = queue.take()) labels += result->input.label;
  return labels;
}

TEST(ResultQueue, GivesResultsInTheOrderAskedFor) {
  EXPECT_EQ(labels_after_finishing_out_of_order(Order::as_added), "abc");
  EXPECT_EQ(labels_after_finishing_out_of_order(Order::as_finished), "bca");
}

TEST(ResultQueue, HoldsBackNewInputsWhileResultsPileUpBehindASlowOne) {
  ResultQueue queue(Order::as_added, kRoom);
  const ResultQueue::Ticket slow = add(queue, "slow");
  queue.finish(add(queue, "quick"), too_large_for_the_room());
  auto adding = std::async(std::launch::async, [&] { return add(queue, "next"); });
  EXPECT_EQ(adding.wait_for(kMoment), std::future_status::timeout);
  queue.finish(slow, Transcript{});
  EXPECT_EQ(queue.take().value().input.label, "slow");
  EXPECT_EQ(queue.take().value().input.label, "quick");
  EXPECT_EQ(adding.get(), 2U);
}

TEST(ResultQueue, OnceAbandonedReleasesThoseWhoWait) {
  ResultQueue queue(Order::as_added, kRoom);
  add(queue, "slow");
  queue.finish(add(queue, "quick"), too_large_for_the_room());
  auto adding = std::async(std::launch::async, [&] { return queue.add({}, {}); });
  auto waiting = std::async(std::launch::async, [&] { queue.wait_until_finished(); });
  EXPECT_EQ(waiting.wait_for(kMoment), std::future_status::timeout);
  queue.abandon();
  EXPECT_EQ(adding.get(), std::nullopt);
  waiting.get();
}

}  // namespace
}  // namespace voxmill
