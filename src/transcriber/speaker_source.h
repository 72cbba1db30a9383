#pragma once

#include <chrono>
#include <mutex>
#include <optional>

#include "speech/speaker_encoder.h"
#include "transcriber/model_source.h"

namespace voxmill {

// Opens the speaker model when it is first needed, so that those who never ask for speakers never fetch it.
class SpeakerSource {
 public:
  // See SpeakerEncoder for the pool.
  SpeakerSource(ModelOptions options, std::shared_ptr<ReplicaPool> pool)
      : options_(std::move(options)), pool_(std::move(pool)) {}

  // For any thread. A failure is thrown again for a minute, or every input would wait for the same failed download.
  SpeakerEncoder& open(const StepObserver& observer, const std::stop_token& stop);

 private:
  ModelOptions options_;
  std::shared_ptr<ReplicaPool> pool_;

  std::mutex mutex_;
  std::optional<Error> failure_;
  std::chrono::steady_clock::time_point next_try_;
  std::optional<SpeakerEncoder> encoder_;
};

}  // namespace voxmill
