#include "runtime/work_queue.h"

#include <algorithm>
#include <utility>

namespace voxmill {

void WorkQueue::push(Work work, const std::stop_token& stop) {
  work.rows = std::max(1, work.rows);
  std::unique_lock lock(mutex_);
  if (!work.is_urgent) {
    has_room_.wait(lock, stop, [&] { return ordinary_rows_ < capacity_rows_; });
    ordinary_rows_ += work.rows;
  }
  Lane& lane = work.is_urgent ? urgent_ : shortest_lane();
  lane.rows += work.rows;
  if (work.is_urgent) work.round = next_round_of(work.client);
  const auto place = std::ranges::find_if(lane.work, [&](const Work& other) { return other.round > work.round; });
  lane.work.insert(place, std::move(work));
  ++chunks_;
}

std::uint64_t WorkQueue::next_round_of(std::size_t client) const {
  std::uint64_t round = urgent_.work.empty() ? 0 : urgent_.work.front().round;
  for (const Work& work : urgent_.work) {
    if (work.client == client) round = work.round + 1;
  }
  return round;
}

WorkQueue::Lane& WorkQueue::shortest_lane() {
  return *std::ranges::min_element(lanes_, {}, [](const Lane& lane) { return std::pair(lane.is_closed, lane.rows); });
}

bool WorkQueue::close_lane(int lane, std::deque<Work>& taken) {
  const std::lock_guard lock(mutex_);
  if (std::ranges::count(lanes_, false, &Lane::is_closed) == 1) return false;
  for (const Work& work : taken) ordinary_rows_ += work.is_urgent ? 0 : work.rows;
  chunks_ += static_cast<int>(taken.size());
  std::ranges::move(std::exchange(lanes_[lane], {.is_closed = true}).work, std::back_inserter(taken));
  for (; !taken.empty(); taken.pop_back()) {
    Lane& heir = taken.back().is_urgent ? urgent_ : shortest_lane();
    heir.rows += taken.back().rows;
    heir.work.push_front(std::move(taken.back()));
  }
  return true;
}

std::optional<Work> WorkQueue::take(int lane, int most_rows) {
  const std::lock_guard lock(mutex_);
  if (std::optional<Work> work = is_overdue() ? pop_ordinary(lane, most_rows) : pop_urgent(most_rows)) return work;
  return is_overdue() ? pop_urgent(most_rows) : pop_ordinary(lane, most_rows);
}

std::optional<Work> WorkQueue::take_urgent(int most_rows) {
  const std::lock_guard lock(mutex_);
  return is_overdue() ? std::nullopt : pop_urgent(most_rows);
}

std::optional<Work> WorkQueue::pop(Lane& lane, int most_rows) {
  const auto found = std::ranges::find_if(lane.work, [&](const Work& work) { return work.rows <= most_rows; });
  if (found == lane.work.end()) return std::nullopt;
  Work work = std::move(*found);
  lane.work.erase(found);
  lane.rows -= work.rows;
  --chunks_;
  return work;
}

std::optional<Work> WorkQueue::pop_urgent(int most_rows) {
  std::optional<Work> work = pop(urgent_, most_rows);
  if (work && ordinary_rows_ > 0) overtaking_rows_ += work->rows;
  return work;
}

std::optional<Work> WorkQueue::pop_ordinary(int lane, int most_rows) {
  for (std::size_t step = 0; step < lanes_.size(); ++step) {
    std::optional<Work> work = pop(lanes_[(lane + step) % lanes_.size()], most_rows);
    if (!work) continue;
    ordinary_rows_ -= work->rows;
    overtaking_rows_ = 0;
    has_room_.notify_all();
    return work;
  }
  return std::nullopt;
}

}  // namespace voxmill
