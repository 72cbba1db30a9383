#include "runtime/replica_pool.h"

#include <algorithm>

#include "base/cores.h"

namespace voxmill {
namespace {

// Enough for a replica to fill its next pass with chunks that fit well.
constexpr int kQueuedPassesPerReplica = 2;

}  // namespace

ReplicaPool::ReplicaPool(const EngineOptions& options, int cores) : cores_(cores) {
  // Helpers beyond the cores would never be woken.
  const int threads = std::max(options.replicas, std::min(cores, options.replicas * options.threads));
  while (replicas() < options.replicas) teams_.emplace_back(std::min({threads, cores, ThreadTeam::kWidest}));
  try {
    for (int thread = 0; thread < threads; ++thread) threads_.emplace_back([this, thread] { work(thread); });
  } catch (...) {
    stop();
    throw;
  }
}

std::shared_ptr<ReplicaPool> ReplicaPool::of_all_cores() {
  return std::make_shared<ReplicaPool>(with_defaults({}, usable_cores(), 1), 1);
}

void ReplicaPool::stop() {
  const std::lock_guard lock(mutex_);
  is_stopping_ = true;
  changed_.notify_all();
}

void ReplicaPool::announce_work() {
  const std::lock_guard lock(mutex_);
  ++changes_;
  changed_.notify_all();
}

ReplicaSet* ReplicaPool::next_set_for(int thread) {
  const auto found = std::ranges::find_if(sets_, [&](const ReplicaSet* set) { return set->has_work_for(thread); });
  if (found == sets_.end()) return nullptr;
  sets_.splice(sets_.end(), sets_, found);
  return sets_.back();
}

bool ReplicaPool::has_work_beside(const ReplicaSet* set, int thread) {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(sets_, [&](const ReplicaSet* other) {
    return other != set && other->role_ == ReplicaSet::Role::main && other->has_work_for(thread);
  });
}

int ReplicaPool::helpers_wanted() const {
  const int busy = busy_;
  return std::max(0, std::min(cores_ - busy, busy * (ThreadTeam::kWidest - 1)));
}

void ReplicaPool::run_batch(ReplicaSet& set, int thread, std::unique_lock<std::mutex>& lock) {
  const bool is_main = set.role_ == ReplicaSet::Role::main;
  ++set.busy_;
  changed_.notify_all();
  lock.unlock();
  set.replicas_[thread].run_batch(
      set.queue_, [&] { return is_main && has_work_beside(&set, thread); },
      [&] {
        if (is_main) run_follow_ups(thread);
      });
  lock.lock();
  --set.busy_;
  ++changes_;  // a replica that retires leaves its work to the others
  changed_.notify_all();
}

void ReplicaPool::run_follow_ups(int thread) {
  const auto is_due = [&](const ReplicaSet* set) {
    return set->role_ == ReplicaSet::Role::follow_up && set->has_work_for(thread);
  };
  std::unique_lock lock(mutex_);
  for (auto due = sets_.begin(); (due = std::ranges::find_if(sets_, is_due)) != sets_.end();)
    run_batch(**due, thread, lock);
}

void ReplicaPool::work(int thread) {
  std::unique_lock lock(mutex_);
  while (!is_stopping_) {
    if (ReplicaSet* set = next_set_for(thread)) {
      ++busy_;
      run_batch(*set, thread, lock);
      --busy_;
    } else if (helping_ < helpers_wanted()) {
      ++helping_;
      const std::uint64_t changes = changes_;
      lock.unlock();
      help(thread, changes);
      lock.lock();
      --helping_;
    } else {
      changed_.wait(lock);
    }
  }
}

// A kernel's blocks are far shorter than a sleep, so a helper spins between them. Each looks first to a team of its
// own.
void ReplicaPool::help(int thread, std::uint64_t changes) {
  unsigned turns = 0;
  std::size_t favourite = thread % teams_.size();
  while (changes_ == changes && helping_ <= helpers_wanted()) {
    if (teams_[favourite].help()) continue;
    favourite = (favourite + 1) % teams_.size();
    spin(turns);
  }
}

ReplicaSet::ReplicaSet(std::shared_ptr<ReplicaPool> pool, LoadedModel model, const EngineOptions& options,
                       BatchMaker make_batch, Role role)
    : pool_(std::move(pool)),
      model_(std::move(model)),
      make_batch_(std::move(make_batch)),
      role_(role),
      queue_(pool_->replicas(), pool_->replicas() * kQueuedPassesPerReplica * model_.network->limits().pass_rows) {
  for (int lane = 0; lane < pool_->replicas(); ++lane) {
    replicas_.emplace_back(model_, make_batch_, lane, options, pool_->teams_[lane], stop_.get_token());
  }
  const std::lock_guard lock(pool_->mutex_);
  pool_->sets_.push_back(this);
}

ReplicaSet::~ReplicaSet() {
  stop_.request_stop();
  std::unique_lock lock(pool_->mutex_);
  pool_->sets_.remove(this);
  pool_->changed_.wait(lock, [&] { return busy_ == 0; });
  lock.unlock();
  while (const std::optional<Work> work = queue_.take(0, model_.network->limits().pass_rows)) {
    work->task->fail(Error(ErrorCode::cancelled, "cancelled"));
  }
}

void ReplicaSet::push(Work work, const std::stop_token& stop) {
  queue_.push(std::move(work), stop);
  pool_->announce_work();
}

EngineLoad ReplicaSet::load() const {
  EngineLoad load{.busy_replicas = busy_, .queued_chunks = queue_.size()};
  for (const Replica& replica : replicas_) replica.add_to(load);
  return load;
}

bool ReplicaSet::has_work_for(int thread) const {
  return thread < std::ssize(replicas_) && !replicas_[thread].has_retired() && !queue_.is_empty();
}

}  // namespace voxmill
