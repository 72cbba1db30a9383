#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "capi/option_set.h"

namespace voxmill::capi {

// A transcriber that one thread may close while others, its own included, still submit to it.
class OpenEngine {
 public:
  OpenEngine(const EngineSettings& settings, const StepObserver& observer)
      : transcriber_(std::make_unique<Transcriber>(settings.model, settings.engine, observer)) {}

  // Throws Error, and then the listener hears nothing.
  Canceller enqueue(AudioInput input, const TranscribeOptions& options, Listener listener);

  void close();

 private:
  std::atomic<int> unfinished_{0};
  std::mutex mutex_;
  std::unique_ptr<Transcriber> transcriber_;
};

}  // namespace voxmill::capi
