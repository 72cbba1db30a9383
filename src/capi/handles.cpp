#include "capi/handles.h"

#include "capi/status.h"

namespace voxmill::capi {
namespace {

constexpr int kMostUnfinishedTasks = 100'000;

}  // namespace

Canceller OpenEngine::enqueue(AudioInput input, const TranscribeOptions& options, Listener listener) {
  const std::lock_guard lock(mutex_);
  if (!transcriber_) throw Error(ErrorCode::usage, "the engine is closed");
  if (unfinished_ >= kMostUnfinishedTasks) {
    throw Error(ErrorCode::limit_exceeded, "{} tasks are unfinished; wait for some", kMostUnfinishedTasks);
  }
  in_library_terms([&] { transcriber_->check(options.recognition); });
  listener.on_done = [this, tell = std::move(listener.on_done)](Outcome outcome) {
    --unfinished_;
    tell(std::move(outcome));
  };
  Canceller cancel = transcriber_->submit(std::move(input), options, std::move(listener), {Intake::Way::never_wait});
  ++unfinished_;
  return cancel;
}

void OpenEngine::close() {
  std::unique_ptr<Transcriber> closing;  // it ends after the lock, which the callbacks that it waits for may need
  const std::lock_guard lock(mutex_);
  closing = std::move(transcriber_);
}

}  // namespace voxmill::capi
