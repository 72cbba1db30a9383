#pragma once

#include "speech/text_labeller.h"
#include "text/redaction/name_hint.h"
#include "transcript/transcript.h"

namespace voxmill {

// Asks a token classifier which words of a transcript name people and places.
class NameLabeller {
 public:
  using Hints = std::variant<std::vector<NameHint>, Error>;

  // Without a pool it starts its own. Throws bad_model unless the classifier has a label for people.
  NameLabeller(const LoadedModel& model, std::shared_ptr<ReplicaPool> pool);

  // NAME@REVISION
  const std::string& name() const { return name_; }

  // It never waits, and keeps no reference to the words. `on_done` is called once, with a hint for each.
  void label(std::span<const Word> words, std::function<void(Hints)> on_done);

 private:
  std::string name_;
  const TokenClassifier& classifier_;
  std::vector<NameHint::Kind> kinds_;  // by label
  TextLabeller labeller_;
};

}  // namespace voxmill
