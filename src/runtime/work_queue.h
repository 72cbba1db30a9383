#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <vector>

#include "runtime/hearing.h"

namespace voxmill {

class OpenInput;

struct Work {
  Hearing hearing;
  int rows = 0;  // of the encoder, which is what it costs
  std::shared_ptr<OpenInput> input;
  std::size_t number = 0;  // within its input
};

// A lane of chunks for each replica. A chunk joins the shortest lane, and a replica that finds nothing in its own
// steals from the others. A replica takes a few chunks a second, so one lock serves.
class WorkQueue {
 public:
  WorkQueue(int lanes, int capacity_rows) : lanes_(lanes), capacity_rows_(capacity_rows) {}

  // Waits while the queue is full, unless `stop` is requested. Either way the work is queued.
  void push(Work work, const std::stop_token& stop);

  // The oldest chunk of at most `most_rows`, from this lane if it has one. It never waits.
  std::optional<Work> take(int lane, int most_rows);

  bool is_empty() const { return rows_.load() == 0; }

 private:
  struct Lane {
    std::deque<Work> work;
    int rows = 0;
  };

  std::mutex mutex_;
  std::condition_variable_any has_room_;
  std::vector<Lane> lanes_;
  int capacity_rows_;
  std::atomic<int> rows_{0};
};

}  // namespace voxmill
