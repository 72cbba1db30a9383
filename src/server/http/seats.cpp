#include "server/http/seats.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

namespace voxmill {

Seats::Seat::Seat(Seats& seats, std::string client, std::function<void()> close)
    : seats_(seats), client_(std::move(client)), close_(std::move(close)) {
  const std::lock_guard lock(seats_.mutex_);
  seats_.seats_.push_back(this);
}

Seats::Seat::~Seat() {
  const std::lock_guard lock(seats_.mutex_);
  seats_.seats_.remove(this);
}

void Seats::Seat::enter(Stage stage, const std::string& client) {
  const std::lock_guard lock(seats_.mutex_);
  stage_ = stage;
  if (!client.empty()) client_ = client;
  if (seats_.seats_.remove(this) > 0) seats_.seats_.push_back(this);
}

void Seats::close_one() {
  const std::lock_guard lock(mutex_);
  std::map<std::string_view, int> waiting;
  for (const Seat* seat : seats_) waiting[seat->client_] += seat->stage_ != Stage::being_served ? 1 : 0;
  const auto first = std::ranges::min_element(
      seats_, {}, [&](const Seat* seat) { return std::pair(-waiting[seat->client_], seat->stage_); });
  if (first == seats_.end() || (*first)->stage_ == Stage::being_served) return;
  (*first)->close_();
  seats_.erase(first);
}

int Seats::waiting() {
  const std::lock_guard lock(mutex_);
  return static_cast<int>(
      std::ranges::count_if(seats_, [](const Seat* seat) { return seat->stage_ != Stage::being_served; }));
}

}  // namespace voxmill
