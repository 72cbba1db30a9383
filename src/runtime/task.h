#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "base/error.h"
#include "graph/backend.h"

namespace voxmill {

// One chunk of work for a network. It ends exactly once: by fail(), or by a finish() that wants no more.
class Task {
 public:
  virtual ~Task() = default;

  // It is then failed, and not run.
  virtual bool is_cancelled() { return false; }

  // Takes the result that its batch has left in it. Returns the rows of a further attempt, or zero if it has ended.
  virtual int finish() = 0;

  virtual void fail(const Error& error) = 0;
};

// The tasks that one replica has in hand. They are all of the kind that its network takes.
class Batch {
 public:
  virtual ~Batch() = default;

  // One pass, within the network's limits.
  virtual void encode(std::span<Task* const> tasks) = 0;

  // Works until one or more are done, and lets go of those.
  virtual std::vector<Task*> search() = 0;
};

using BatchMaker = std::function<std::unique_ptr<Batch>(Executor&)>;

}  // namespace voxmill
