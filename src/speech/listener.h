#pragma once

#include <functional>
#include <optional>
#include <variant>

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

}  // namespace voxmill
