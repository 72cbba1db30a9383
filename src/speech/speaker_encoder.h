#pragma once

#include "models/speaker_model.h"
#include "runtime/replica_pool.h"
#include "speech/open_input.h"

namespace voxmill {

// A speaker model on replicas, which gives the pieces of a chunk their embeddings.
class SpeakerEncoder {
 public:
  // It follows the recogniser on that one's pool. Without a pool, as beside an accelerator, it starts its own.
  SpeakerEncoder(const LoadedModel& model, std::shared_ptr<ReplicaPool> pool);

  // NAME@REVISION
  const std::string& name() const { return name_; }

  // Takes the text's samples, and finishes that chunk of the input. The input ends once they are heard.
  void finish_chunk(const std::shared_ptr<OpenInput>& input, std::size_t number, ChunkText text);

 private:
  std::string name_;
  const SpeakerModel& model_;
  bool shares_pool_;
  ReplicaSet replicas_;
};

}  // namespace voxmill
