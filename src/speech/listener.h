#pragma once

#include <functional>
#include <optional>
#include <variant>

#include <cstddef>
#include <stop_token>
#include "base/error.h"
#include "transcript/transcript.h"

namespace voxmill {

using Outcome = std::variant<Transcript, Error>;

struct InputProgress {
  double done_seconds = 0;
  std::optional<double> expected_seconds;
};

// Hears about one input. The engine's threads call it, one call at a time for each input, so it must be quick and
// must not throw.
struct Listener {
  std::function<void(const InputProgress&)> on_progress;  // may be empty
  std::function<void(Outcome)> on_done;                   // called exactly once, last
};

using Canceller = std::function<void()>;

// A step after recognition. It calls `next` exactly once: at once, or from a task that it has queued.
using Pass = std::function<void(Transcript, std::function<void(Outcome)> next)>;

// The listener then hears a transcript once it has been through the pass.
inline Listener after(Pass pass, Listener listener) {
  listener.on_done = [pass = std::move(pass), next = std::move(listener.on_done)](Outcome outcome) {
    auto* transcript = std::get_if<Transcript>(&outcome);
    transcript != nullptr ? pass(std::move(*transcript), next) : next(std::move(outcome));
  };
  return listener;
}

// How an input gets to the replicas.
struct Intake {
  enum class Way {
    wait_for_room,  // in the queue of inputs
    never_wait,     // so the caller must bound what it queues
    read_here,      // on the caller's thread, and so behind no other input
  };

  Way way = Way::wait_for_room;

  // Its first chunks, as many as it has channels, go first: a short recording does not wait behind a long one.
  bool is_urgent = false;
  std::size_t client = 0;  // the urgent chunks of several clients take turns
  std::stop_token stop;    // ends a reading here
};

}  // namespace voxmill
