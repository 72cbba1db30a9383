#include "runtime/open_input.h"

#include <utility>

namespace voxmill {

void OpenInput::start_reading(const SampleSource& source) {
  const std::lock_guard lock(mutex_);
  start_seconds_ = source.start_seconds();
  progress_.expected_seconds = source.expected_seconds();
  if (listener_.on_progress) listener_.on_progress(progress_);
}

std::size_t OpenInput::add_chunk(double end_seconds) {
  const std::lock_guard lock(mutex_);
  chunks_.push_back({end_seconds - std::exchange(chunked_seconds_, end_seconds)});
  ++unfinished_parts_;
  return chunks_.size() - 1;
}

void OpenInput::finish_reading(double duration, std::vector<Warning> warnings) {
  std::unique_lock lock(mutex_);
  transcript_.duration = duration;
  transcript_.warnings = std::move(warnings);
  end_part(std::move(lock));
}

bool OpenInput::has_failed() {
  const std::lock_guard lock(mutex_);
  return error_.has_value();
}

void OpenInput::finish_chunk(std::size_t number, std::vector<Word> words) {
  std::unique_lock lock(mutex_);
  chunks_[number].words = std::move(words);
  progress_.done_seconds += chunks_[number].seconds;
  if (listener_.on_progress) listener_.on_progress(progress_);
  end_part(std::move(lock));
}

void OpenInput::fail_part(const Error& error) {
  std::unique_lock lock(mutex_);
  if (!error_) error_ = error;
  end_part(std::move(lock));
}

void OpenInput::end_part(std::unique_lock<std::mutex> lock) {
  if (--unfinished_parts_ > 0) return;
  lock.unlock();
  if (error_) return listener_.on_done(*error_);
  for (ChunkResult& chunk : chunks_) {
    for (Word& word : std::exchange(chunk.words, {})) {
      word.start += start_seconds_;
      word.end += start_seconds_;
      transcript_.words.push_back(std::move(word));
    }
  }
  listener_.on_done(std::move(transcript_));
}

}  // namespace voxmill
