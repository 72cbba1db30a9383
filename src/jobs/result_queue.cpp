#include "jobs/result_queue.h"

namespace voxmill {
namespace {

// Roughly: a path is held in several forms, and each allocation has its overhead.
std::size_t bytes_held_by(const Input& input) {
  std::size_t bytes = sizeof(Result) + 8 * input.label.size() + 2 * input.output_name.size() + input.audio.url.size();
  if (input.origin.audio_filepath) bytes += input.origin.audio_filepath->size();
  for (const auto& [key, value] : input.origin.other_keys) bytes += 4 * sizeof(std::string) + key.size() + value.size();
  return bytes;
}

std::size_t bytes_held_by(const Outcome& outcome) {
  const auto* transcript = std::get_if<Transcript>(&outcome);
  return transcript != nullptr ? transcript->words.capacity() * sizeof(Word) : 0;
}

}  // namespace

std::optional<ResultQueue::Ticket> ResultQueue::add(Input input, Deliver deliver) {
  const std::size_t bytes = bytes_held_by(input);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return bytes_ <= max_bytes_ || abandoned_; });
  if (abandoned_) return std::nullopt;
  slots_.emplace(next_ticket_, Slot{.result = {std::move(input), std::move(deliver)}, .bytes = bytes});
  bytes_ += bytes;
  ++unfinished_;
  return next_ticket_++;
}

void ResultQueue::finish(Ticket ticket, Outcome outcome) {
  const std::size_t bytes = bytes_held_by(outcome);
  const std::lock_guard lock(mutex_);
  Slot& slot = slots_.at(ticket);
  slot.result.outcome = std::move(outcome);
  slot.bytes += bytes;
  slot.finished = true;
  bytes_ += bytes;
  --unfinished_;
  if (order_ == Order::as_finished) finish_order_.push_back(ticket);
  changed_.notify_all();
}

void ResultQueue::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

std::optional<Result> ResultQueue::take() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return next_ready() || (closed_ && slots_.empty()); });
  return take_next();
}

std::optional<Result> ResultQueue::take_if_ready() {
  const std::lock_guard lock(mutex_);
  return take_next();
}

std::optional<Result> ResultQueue::take_next() {
  const std::optional<Ticket> ticket = next_ready();
  if (!ticket) return std::nullopt;
  if (order_ == Order::as_finished) finish_order_.pop_front();
  auto node = slots_.extract(*ticket);
  bytes_ -= node.mapped().bytes;
  changed_.notify_all();
  return std::move(node.mapped().result);
}

void ResultQueue::abandon() {
  const std::lock_guard lock(mutex_);
  abandoned_ = true;
  changed_.notify_all();
}

void ResultQueue::wait_until_finished() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return unfinished_ == 0 || abandoned_; });
}

std::optional<ResultQueue::Ticket> ResultQueue::next_ready() const {
  if (!finish_order_.empty()) return finish_order_.front();
  if (!slots_.empty() && slots_.begin()->second.finished) return slots_.begin()->first;
  return std::nullopt;
}

}  // namespace voxmill
