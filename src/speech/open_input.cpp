#include "speech/open_input.h"

#include <algorithm>
#include <utility>

#include "transcript/joining.h"

namespace voxmill {

void OpenInput::start_reading(const SampleSource& source) {
  const std::lock_guard lock(mutex_);
  channels_[0].start_seconds = source.start_seconds();
  starts_late_ = source.starts_late();
  expected_channels_ = source.channels();
  progress_.expected_seconds = source.expected_seconds();
  if (listener_.on_progress) listener_.on_progress(progress_);
}

void OpenInput::start_channel(const SampleSource& source) {
  const std::lock_guard lock(mutex_);
  ++transcript_.channels;
  channels_.push_back({source.start_seconds()});
  chunked_seconds_ = 0;
}

std::size_t OpenInput::add_chunk(double end_seconds) {
  const std::lock_guard lock(mutex_);
  chunks_.push_back({end_seconds - std::exchange(chunked_seconds_, end_seconds), transcript_.channels - 1});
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
  changed_.wait(lock, stop, [&] { return !channels_.back().language.empty() || unfinished_parts_ == 1; });
  return channels_.back().language.empty() ? transcript_.language.value_or("") : channels_.back().language;
}

void OpenInput::settle_language(std::size_t number, const std::string& code) {
  const std::lock_guard lock(mutex_);
  std::string& language = channels_[chunks_[number].channel].language;
  if (language.empty()) language = code;
  if (!transcript_.language) transcript_.language = code;
  changed_.notify_all();
}

void OpenInput::set_language(const std::string& code) {
  const std::lock_guard lock(mutex_);
  transcript_.language = code;
}

void OpenInput::finish_chunk(std::size_t number, ChunkText text) {
  std::unique_lock lock(mutex_);
  unfinished_parts_ += text.pieces.size();
  chunks_[number].text = std::move(text);
  progress_.done_seconds += chunks_[number].seconds / expected_channels_;
  if (listener_.on_progress) listener_.on_progress(progress_);
  end_part(std::move(lock));
}

void OpenInput::finish_piece(std::size_t chunk, std::size_t piece, std::vector<float> embedding) {
  std::unique_lock lock(mutex_);
  chunks_[chunk].text.pieces[piece].piece.embedding = std::move(embedding);
  end_part(std::move(lock));
}

void OpenInput::fail_part(const Error& error) {
  std::unique_lock lock(mutex_);
  if (!error_) error_ = error;
  end_part(std::move(lock));
}

void OpenInput::abandon(const Error& error) {
  const std::lock_guard lock(mutex_);
  if (unfinished_parts_ > 0 && !error_) error_ = error;
}

void OpenInput::end_part(std::unique_lock<std::mutex> lock) {
  if (--unfinished_parts_ > 0) return changed_.notify_all();
  lock.unlock();
  if (error_) return listener_.on_done(*error_);
  join_chunks();
  listener_.on_done(std::move(transcript_));
}

void OpenInput::join_chunks() {
  std::vector<std::vector<Word>> channels(transcript_.channels);
  for (ChunkResult& chunk : chunks_) {
    ChunkText text = std::move(chunk.text);
    transcript_.effort += text.effort;
    auto& [start, language] = channels_[chunk.channel];
    if (language.empty() && !text.words.empty()) language = text.language;
    if (!transcript_.language && !language.empty()) transcript_.language = language;
    std::ranges::move(text.later_languages, std::back_inserter(transcript_.later_languages));
    for (Word& word : text.words) {
      word.start += start;
      word.end += start;
      word.channel = chunk.channel;
    }
    std::vector<Word>& words = channels[chunk.channel];
    if (text.overlapped_cut) {
      splice(words, std::move(text.words), start + *text.overlapped_cut);
    } else {
      std::ranges::move(text.words, std::back_inserter(words));
    }
    std::vector<SpeechPiece> pieces;
    for (PieceAudio& audio : text.pieces) {
      SpeechPiece& piece = pieces.emplace_back(std::move(audio.piece));
      piece.start += start;
      piece.end += start;
      piece.channel = chunk.channel;
    }
    append_pieces(transcript_.pieces, std::move(pieces),
                  text.overlapped_cut ? std::optional(start + *text.overlapped_cut) : std::nullopt);
    for (const Warning& warning : text.warnings) {
      transcript_.warnings.push_back({warning.code, warning.message, start + warning.start.value_or(0),
                                      start + warning.end.value_or(0), chunk.channel});
    }
  }
  for (const Channel& channel : channels_) transcript_.channel_languages.push_back(channel.language);
  transcript_.words = merge_channels(std::move(channels), transcript_.warnings);
  if (starts_late_) {
    for (const Word& word : transcript_.words) transcript_.duration = std::max(transcript_.duration, word.end);
  }
}

}  // namespace voxmill
