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

std::string OpenInput::await_language(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, stop, [&] { return transcript_.language || unfinished_parts_ == 1; });
  return transcript_.language.value_or("");
}

void OpenInput::set_language(const std::string& code) {
  const std::lock_guard lock(mutex_);
  transcript_.language = code;
  changed_.notify_all();
}

void OpenInput::finish_chunk(std::size_t number, std::vector<Word> words, std::string language,
                             std::optional<Warning> warning) {
  std::unique_lock lock(mutex_);
  chunks_[number].words = std::move(words);
  chunks_[number].language = std::move(language);
  chunks_[number].warning = std::move(warning);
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
  if (--unfinished_parts_ > 0) return changed_.notify_all();
  lock.unlock();
  if (error_) return listener_.on_done(*error_);
  for (ChunkResult& chunk : chunks_) {
    if (!transcript_.language && !chunk.words.empty() && !chunk.language.empty()) transcript_.language = chunk.language;
    for (Word& word : std::exchange(chunk.words, {})) {
      word.start += start_seconds_;
      word.end += start_seconds_;
      transcript_.words.push_back(std::move(word));
    }
    if (std::optional<Warning>& warning = chunk.warning) {
      *warning->start += start_seconds_;
      *warning->end += start_seconds_;
      warning->message = fmt::format("from {:.1f} to {:.1f} s, {}", *warning->start, *warning->end, warning->message);
      transcript_.warnings.push_back(*std::move(warning));
    }
  }
  listener_.on_done(std::move(transcript_));
}

}  // namespace voxmill
