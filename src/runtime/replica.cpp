#include "runtime/replica.h"

#include <algorithm>
#include <utility>

namespace voxmill {

Replica::Replica(const LoadedModel& loaded, const BatchMaker& make_batch, int lane, const EngineOptions& options,
                 ThreadTeam& team, std::stop_token stop)
    : make_batch_(make_batch),
      model_name_(loaded.identity.name),
      lane_(lane),
      limits_(loaded.network->limits()),
      executor_(loaded.backend->make_executor(team, std::move(stop))) {
  limits_.chunks = std::min(limits_.chunks, options.batch_size);
  executor_->use_variant(options.variant);
}

void Replica::run_batch(WorkQueue& queue, const std::function<bool()>& should_yield,
                        const std::function<void()>& after_search) {
  try {
    for (bool takes_more = true;; takes_more = takes_more && !should_yield()) {
      if (encode_pass(takes_more ? &queue : nullptr)) continue;
      if (in_hand_.empty()) return;
      ++batches_;
      batched_chunks_ += in_hand_.size();
      std::vector<Task*> done;
      executor_->run_stage("search", [&] { done = batch_->search(); });
      for (const Task* task : done) finish(task);
      after_search();
    }
  } catch (...) {
    const Error error = naming_model(current_error(), model_name_);
    for (Work& work : std::exchange(in_hand_, {})) retries_.push_back(std::move(work));
    if (error.code() == ErrorCode::device_failed && queue.close_lane(lane_, retries_)) {
      failure_ = error.what();
      has_retired_ = true;
    }
    for (const Work& work : std::exchange(retries_, {})) work.task->fail(error);
    batch_rows_ = 0;
    batch_.reset();
  }
}

void Replica::add_to(EngineLoad& load) const {
  ++load.replicas;
  load.batch_size = limits_.chunks;
  load.batches += batches_;
  load.batched_chunks += batched_chunks_;
  if (has_retired_) load.retirements.push_back(failure_);
}

std::optional<Work> Replica::next_work(WorkQueue* queue, int most_rows) {
  const bool is_hurried = std::ranges::any_of(in_hand_, &Work::is_urgent);
  if (retries_.empty() || retries_.front().rows > most_rows || (is_hurried && !retries_.front().is_urgent)) {
    if (queue == nullptr) return std::nullopt;
    return is_hurried ? queue->take_urgent(most_rows) : queue->take(lane_, most_rows);
  }
  Work work = std::move(retries_.front());
  retries_.pop_front();
  return work;
}

bool Replica::encode_pass(WorkQueue* queue) {
  const int row_limit = std::min(batch_rows_ + limits_.pass_rows, limits_.batch_rows);
  std::vector<Task*> tasks;
  while (std::ssize(in_hand_) < limits_.chunks) {
    std::optional<Work> taken = next_work(queue, row_limit - batch_rows_);
    if (!taken) break;
    if (taken->task->is_cancelled()) {
      taken->task->fail(Error(ErrorCode::cancelled, "cancelled"));
      continue;
    }
    batch_rows_ += taken->rows;
    tasks.push_back(in_hand_.emplace_back(*std::move(taken)).task.get());
  }
  if (tasks.empty()) return false;
  if (!batch_) batch_ = make_batch_(*executor_);
  executor_->run_stage("encode", [&] { batch_->encode(tasks); });
  return true;
}

void Replica::finish(const Task* task) {
  const auto work = std::ranges::find(in_hand_, task, [](const Work& each) { return each.task.get(); });
  batch_rows_ -= work->rows;
  work->rows = work->task->finish();
  if (work->rows > 0) {
    const auto place = work->is_urgent ? retries_.begin() : retries_.end();
    retries_.insert(place, std::move(*work));
  }
  in_hand_.erase(work);
}

}  // namespace voxmill
