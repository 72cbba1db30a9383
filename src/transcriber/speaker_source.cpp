#include "transcriber/speaker_source.h"

namespace voxmill {

SpeakerEncoder& SpeakerSource::open(const StepObserver& observer, const std::stop_token& stop) {
  const std::lock_guard lock(mutex_);
  if (encoder_) return *encoder_;
  if (failure_ && std::chrono::steady_clock::now() < next_try_) throw Error(*failure_);
  try {
    return encoder_.emplace(load_speaker_model(options_, observer, stop), pool_);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::download_failed) {
      failure_ = error;
      next_try_ = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    }
    throw;
  }
}

}  // namespace voxmill
