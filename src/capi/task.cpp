#include "capi/task.h"

#include <algorithm>
#include <cmath>

#include "jobs/printable.h"
#include "transcriber/wording.h"
#include "transcript/segments.h"

namespace voxmill::capi {
namespace {

constexpr double kLongestWaitSeconds = 1e9;  // the clock counts nanoseconds

template <typename Item>
std::vector<const Item*> addresses_of(const std::vector<Item>& items) {
  std::vector<const Item*> addresses;
  addresses.reserve(items.size());
  for (const Item& item : items) addresses.push_back(&item);
  return addresses;
}

}  // namespace

void Task::finish(Outcome outcome) {
  if (const Error* error = std::get_if<Error>(&outcome)) {
    outcome = Error(error->code(), "{}: {}", printable(origin_.audio_filepath.value_or("the recording")),
                    worded_for(Reader::library, error->what()));
  } else {
    auto& transcript = std::get<Transcript>(outcome);
    word_warnings_for(Reader::library, transcript);
    note({transcript.duration, transcript.duration});
  }
  const std::lock_guard lock(mutex_);
  if (!outcome_) outcome_ = std::move(outcome);
  ended_.notify_all();
}

void Task::note(const InputProgress& progress) {
  const std::lock_guard lock(progress_mutex_);
  progress_ = progress;
}

InputProgress Task::progress() {
  const std::lock_guard lock(progress_mutex_);
  return progress_;
}

void Task::on_cancel(Canceller cancel_work) {
  const std::lock_guard lock(mutex_);
  cancel_work_ = std::move(cancel_work);
  if (outcome_) cancel_work_();
}

void Task::cancel() {
  finish(Error(ErrorCode::cancelled, "cancelled"));
  const std::lock_guard lock(mutex_);
  if (cancel_work_) cancel_work_();
}

bool Task::wait(double seconds) {
  if (std::isnan(seconds)) throw Error(ErrorCode::usage, "the time to wait is not a number");
  const std::chrono::duration<double> time(seconds < 0 ? kLongestWaitSeconds : std::min(seconds, kLongestWaitSeconds));
  std::unique_lock lock(mutex_);
  if (!ended_.wait_for(lock, time, [&] { return outcome_.has_value(); })) return false;
  if (const Error* error = std::get_if<Error>(&*outcome_)) throw *error;
  return true;
}

const voxmill_transcript& Task::transcript() {
  const std::lock_guard lock(mutex_);
  if (view_) return *view_;
  const auto& whole = std::get<Transcript>(*outcome_);
  text_ = text_of(whole.words);
  speakers_ = speaker_names(whole, channel_names_);
  words_.clear();
  for (const Word& word : whole.words) {
    words_.push_back({word.text.c_str(), word.start, word.end, word.confidence, word.channel,
                      word.replaced.empty() ? nullptr : word.replaced.c_str(),
                      word.speaker >= 0 ? speakers_[word.speaker].c_str() : nullptr});
  }
  warnings_.clear();
  for (const Warning& warning : whole.warnings) {
    warnings_.push_back({warning.code.c_str(), warning.message.c_str(), warning.channel.value_or(-1)});
  }
  word_list_ = addresses_of(words_);
  warning_list_ = addresses_of(warnings_);
  view_ = {.text = text_.c_str(),
           .language = whole.language ? whole.language->c_str() : nullptr,
           .duration = whole.duration,
           .word_count = word_list_.size(),
           .words = word_list_.data(),
           .warning_count = warning_list_.size(),
           .warnings = warning_list_.data()};
  return *view_;
}

const std::string& Task::rendered(OutputFormat format) {
  const std::lock_guard lock(mutex_);
  if (!rendered_.contains(format)) {
    rendered_.emplace(format, render(format, origin_, std::get<Transcript>(*outcome_), channel_names_));
  }
  return rendered_.at(format);
}

}  // namespace voxmill::capi
