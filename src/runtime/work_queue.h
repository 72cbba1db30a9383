#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <vector>

#include "runtime/task.h"

namespace voxmill {

struct Work {
  std::shared_ptr<Task> task;
  int rows = 0;  // of the encoder, which is what it costs
  bool is_urgent = false;
  std::size_t client = 0;
  std::uint64_t round = 0;  // of the urgent lane, in which each client has one chunk
};

// A lane of chunks for each replica. A chunk joins the shortest lane, and a replica that finds nothing in its own
// steals from the others. A replica takes a few chunks a second, so one lock serves.
class WorkQueue {
 public:
  WorkQueue(int lanes, int capacity_rows) : lanes_(lanes), capacity_rows_(capacity_rows) {}

  // Waits while the queue is full, unless the work is urgent or `stop` is requested. Either way the work is queued.
  void push(Work work, const std::stop_token& stop);

  // The oldest chunk of at most `most_rows`, from this lane if it has one. It never waits.
  // Urgent chunks come first, until they have kept the others waiting for as many rows as the queue holds.
  std::optional<Work> take(int lane, int most_rows);

  // It then gives nothing, or a batch that is refilled as it goes would never make room for the others.
  std::optional<Work> take_urgent(int most_rows);

  // The lane's chunks, and those that its replica had taken, go to the front of another. The last lane stays open,
  // and `taken` is then left as it is.
  bool close_lane(int lane, std::deque<Work>& taken);

  bool is_empty() const { return chunks_.load() == 0; }
  int size() const { return chunks_.load(); }

 private:
  struct Lane {
    std::deque<Work> work;
    int rows = 0;
    bool is_closed = false;
  };

  bool is_overdue() const { return overtaking_rows_ >= capacity_rows_; }
  Lane& shortest_lane();
  std::uint64_t next_round_of(std::size_t client) const;
  std::optional<Work> pop(Lane& lane, int most_rows);
  std::optional<Work> pop_urgent(int most_rows);
  std::optional<Work> pop_ordinary(int lane, int most_rows);

  std::mutex mutex_;
  std::condition_variable_any has_room_;
  std::vector<Lane> lanes_;
  Lane urgent_;
  int capacity_rows_;
  int ordinary_rows_ = 0;
  int overtaking_rows_ = 0;
  std::atomic<int> chunks_{0};
};

}  // namespace voxmill
