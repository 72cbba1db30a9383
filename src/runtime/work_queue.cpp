#include "runtime/work_queue.h"

#include <algorithm>

namespace voxmill {

void WorkQueue::push(Work work, const std::stop_token& stop) {
  work.rows = std::max(1, work.rows);
  std::unique_lock lock(mutex_);
  has_room_.wait(lock, stop, [&] { return rows_ < capacity_rows_; });
  Lane& lane = *std::ranges::min_element(lanes_, {}, &Lane::rows);
  const int rows = lane.work.emplace_back(std::move(work)).rows;
  lane.rows += rows;
  rows_ += rows;
}

std::optional<Work> WorkQueue::take(int lane, int most_rows) {
  const std::lock_guard lock(mutex_);
  for (std::size_t step = 0; step < lanes_.size(); ++step) {
    Lane& from = lanes_[(lane + step) % lanes_.size()];
    const auto found = std::ranges::find_if(from.work, [&](const Work& work) { return work.rows <= most_rows; });
    if (found == from.work.end()) continue;
    Work work = std::move(*found);
    from.work.erase(found);
    from.rows -= work.rows;
    rows_ -= work.rows;
    has_room_.notify_all();
    return work;
  }
  return std::nullopt;
}

}  // namespace voxmill
