#include <gtest/gtest.h>

#include <deque>
#include <future>
#include <vector>

#include "base/error.h"
#include "server/fairness.h"
#include "server/http/seats.h"

namespace voxmill {
namespace {

TEST(FairShare, OneClientMayHaveAllAndAnotherStillItsShare) {
  FairShare share(8);
  const auto take_all = [&](const std::string& client) {
    std::vector<FairShare::Place> places;
    while (FairShare::Place place = share.take(client)) places.push_back(place);
    return places;
  };
  auto greedy = take_all("a");
  const auto second = take_all("b");
  const auto third = take_all("c");
  EXPECT_EQ((std::vector{greedy.size(), second.size(), third.size()}), (std::vector<std::size_t>{8, 4, 2}));
  greedy.pop_back();
  EXPECT_EQ(share.take("a"), nullptr);
  greedy.clear();
  EXPECT_EQ(take_all("a").size(), 2U);
}

TEST(FairShare, NoNumberOfClientsHasOverTwiceTheLimit) {
  FairShare share(3);
  std::vector<FairShare::Place> places;
  places.reserve(20);
  for (int client = 0; client < 20; ++client) places.push_back(share.take(std::to_string(client)));
  EXPECT_EQ(share.taken(), 6);
}

TEST(Seats, TheOldestIdleOneOfTheClientWithTheMostIsClosedAndNoneThatIsServed) {
  Seats seats;
  std::vector<int> closed;
  std::deque<Seats::Seat> open;
  for (const char* client : {"quiet", "busy", "busy", "busy", "busy", "busy"}) {
    open.emplace_back(seats, client, [&closed, number = open.size()] { closed.push_back(static_cast<int>(number)); });
  }
  open[1].enter(Seats::Stage::being_served);
  open[2].enter(Seats::Stage::sending_reply);
  open[3].enter(Seats::Stage::awaiting_request);
  for (int tries = 0; tries < 9; ++tries) seats.close_one();
  EXPECT_EQ(closed, (std::vector{4, 5, 3, 0, 2}));
}

TEST(DecodingTurns, OnlyTheLongRecordingsOfOneClientWaitForEachOther) {
  constexpr double kTurn = DecodingTurns::kTurnSeconds;
  DecodingTurns turns(1);
  auto first = turns.pacer("a", {});
  first(kTurn);
  turns.pacer("a", {})(kTurn - 1);
  turns.pacer("b", {})(kTurn);

  std::atomic<bool> has_ended = false;
  auto second = std::async(std::launch::async, [&] {
    turns.pacer("a", {})(kTurn);
    return has_ended.load();
  });
  EXPECT_EQ(second.wait_for(std::chrono::milliseconds(50)), std::future_status::timeout);
  has_ended = true;
  first = nullptr;
  EXPECT_TRUE(second.get());

  const std::stop_source stop;
  stop.request_stop();
  EXPECT_THROW(turns.pacer("a", stop.get_token())(1), Error);
}

}  // namespace
}  // namespace voxmill
