#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "jobs/input.h"
#include "speech/listener.h"

namespace voxmill {

// Writes a transcript where it belongs, or throws Error.
using Deliver = std::function<void(const Input&, const Transcript&)>;

struct Result {
  Input input;
  Deliver deliver;
  Outcome outcome;
};

// Carries results from the engine's threads to the one that writes them. Memory is bounded by holding back new
// inputs, so the engine never waits here.
class ResultQueue {
 public:
  enum class Order { as_added, as_finished };
  using Ticket = std::size_t;

  ResultQueue(Order order, std::size_t max_bytes) : order_(order), max_bytes_(max_bytes) {}

  // Waits while the queue is over its size. Returns none once the queue is abandoned.
  std::optional<Ticket> add(Input input, Deliver deliver);
  void finish(Ticket ticket, Outcome outcome);

  // Nothing more will be added.
  void close();

  // Waits for the next result. Returns none when the queue is closed and empty.
  std::optional<Result> take();
  std::optional<Result> take_if_ready();

  // Nothing more will be taken.
  void abandon();

  // Waits until every input has finished, or the queue is abandoned.
  void wait_until_finished();

 private:
  struct Slot {
    Result result;
    std::size_t bytes = 0;
    bool finished = false;
  };

  std::optional<Ticket> next_ready() const;
  std::optional<Result> take_next();

  const Order order_;
  const std::size_t max_bytes_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<Ticket, Slot> slots_;
  std::deque<Ticket> finish_order_;  // kept for Order::as_finished
  Ticket next_ticket_ = 0;
  std::size_t bytes_ = 0;
  std::size_t unfinished_ = 0;
  bool closed_ = false;
  bool abandoned_ = false;
};

}  // namespace voxmill
