#include "runtime/replica.h"

#include <algorithm>
#include <utility>

#include "runtime/open_input.h"

namespace voxmill {

Replica::Replica(const LoadedModel& loaded, int lane, const EngineOptions& options, int team_width,
                 std::stop_token stop)
    : model_(*loaded.model),
      model_name_(loaded.identity.name),
      lane_(lane),
      limits_(model_.limits()),
      team_(team_width),
      executor_(loaded.backend->make_executor(team_, std::move(stop))) {
  limits_.chunks = std::min(limits_.chunks, options.batch_size);
  executor_->use_variant(options.variant);
}

void Replica::run_batch(WorkQueue& queue) {
  try {
    while (true) {
      if (encode_pass(queue)) continue;
      if (batch_.empty()) return;
      ++batches_;
      batched_chunks_ += batch_.size();
      for (Recognized& result : recognizer_->search()) report(std::move(result));
    }
  } catch (...) {
    const Error error = naming_model(current_error(), model_name_);
    for (auto& [ticket, work] : std::exchange(batch_, {})) retries_.push_back(std::move(work));
    if (error.code() == ErrorCode::device_failed && queue.close_lane(lane_, retries_)) {
      failure_ = error.what();
      has_retired_ = true;
    }
    for (const Work& work : std::exchange(retries_, {})) work.input->fail_part(error);
    batch_rows_ = 0;
    recognizer_.reset();
  }
}

void Replica::add_to(EngineLoad& load) const {
  ++load.replicas;
  load.batch_size = limits_.chunks;
  load.batches += batches_;
  load.batched_chunks += batched_chunks_;
  if (has_retired_) load.retirements.push_back(failure_);
}

std::optional<Work> Replica::next_work(WorkQueue& queue, int most_rows) {
  const bool is_hurried = std::ranges::any_of(batch_, [](const auto& entry) { return entry.second.is_urgent; });
  if (retries_.empty() || retries_.front().rows > most_rows || (is_hurried && !retries_.front().is_urgent)) {
    return is_hurried ? queue.take_urgent(most_rows) : queue.take(lane_, most_rows);
  }
  Work work = std::move(retries_.front());
  retries_.pop_front();
  return work;
}

bool Replica::encode_pass(WorkQueue& queue) {
  const int row_limit = std::min(batch_rows_ + limits_.pass_rows, limits_.batch_rows);
  std::vector<ChunkRequest> chunks;
  while (std::ssize(batch_) < limits_.chunks) {
    std::optional<Work> taken = next_work(queue, row_limit - batch_rows_);
    if (!taken) break;
    if (taken->input->has_failed()) {
      taken->input->fail_part(Error(ErrorCode::cancelled, "cancelled"));
      continue;
    }
    const Work& work = batch_[++last_ticket_] = *std::move(taken);
    batch_rows_ += work.rows;
    chunks.push_back({last_ticket_, work.hearing.samples(), work.hearing.options(),
                      [input = work.input, number = work.number](const std::string& code) {
                        input->settle_language(number, code);
                      }});
  }
  if (chunks.empty()) return false;
  if (!recognizer_) recognizer_ = model_.make_recognizer(*executor_);
  recognizer_->encode(chunks);
  return true;
}

void Replica::report(Recognized result) {
  const std::size_t ticket = result.ticket;
  Work& work = batch_.at(ticket);
  batch_rows_ -= work.rows;
  if (work.hearing.take(std::move(result))) {
    work.rows = std::max(1, model_.rows_for(work.hearing.samples().size()));
    const auto place = work.is_urgent ? retries_.begin() : retries_.end();
    retries_.insert(place, std::move(work));
  } else {
    work.input->finish_chunk(work.number, std::move(work.hearing).finish());
  }
  batch_.erase(ticket);
}

}  // namespace voxmill
