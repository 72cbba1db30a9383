#pragma once

#include <variant>

#include "models/token_classifier.h"
#include "runtime/replica_pool.h"

namespace voxmill {

// A token classifier on the replicas of a pool, for a pass that follows recognition.
class TextLabeller {
 public:
  // The tokens of all its chunks, end to end.
  using Labels = std::variant<std::vector<TextToken>, Error>;

  TextLabeller(std::shared_ptr<ReplicaPool> pool, const LoadedModel& model);

  // It never waits, so a replica's own thread may call it. `on_done` is called once, on such a thread.
  void label(std::string_view text, std::function<void(Labels)> on_done);

 private:
  const TokenClassifier& classifier_;
  ReplicaSet replicas_;
};

}  // namespace voxmill
