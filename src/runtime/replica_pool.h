#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

#include "runtime/replica.h"

namespace voxmill {

class ReplicaSet;

// The threads that run all networks: one for each replica, and the rest helpers. A thread with nothing to do helps too,
// so one short file, and the end of a job, still use every core.
class ReplicaPool {
 public:
  // `options` has no zeros left in it. With one core there are no helpers, which a GPU has no use for.
  ReplicaPool(const EngineOptions& options, int cores);
  ~ReplicaPool() { stop(); }

  // For small networks beside an accelerator, whose own pool has too few threads for them.
  static std::shared_ptr<ReplicaPool> of_all_cores();

  int replicas() const { return static_cast<int>(teams_.size()); }

 private:
  friend ReplicaSet;

  void work(int thread);
  void help(int thread, std::uint64_t changes);
  ReplicaSet* next_set_for(int thread);
  void run_batch(ReplicaSet& set, int thread, std::unique_lock<std::mutex>& lock);
  void run_follow_ups(int thread);
  bool has_work_beside(const ReplicaSet* set, int thread);
  int helpers_wanted() const;
  void announce_work();
  void stop();

  int cores_;
  std::deque<ThreadTeam> teams_;  // one for each replica

  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<ReplicaSet*> sets_;  // the one that has waited longest comes first
  bool is_stopping_ = false;
  std::atomic<std::uint64_t> changes_{0};  // these three change only under the lock
  std::atomic<int> busy_{0};
  std::atomic<int> helping_{0};
  std::vector<std::jthread> threads_;
};

// One network in a pool: its queue, and a replica for each of the pool's. Networks that have work take turns.
class ReplicaSet {
 public:
  // A follow-up gets its tasks from the results of the others. A thread empties its queue after each search, which
  // bounds that queue, though pushing never waits, and cuts no batch short.
  enum class Role { main, follow_up };

  // Of the options, the batch size and the kernels' variant count.
  ReplicaSet(std::shared_ptr<ReplicaPool> pool, LoadedModel model, const EngineOptions& options, BatchMaker make_batch,
             Role role = Role::main);

  // What is running or queued fails as `cancelled`.
  ~ReplicaSet();

  // Waits while the queue is full, unless the work is urgent or `stop` is requested.
  void push(Work work, const std::stop_token& stop);

  const std::shared_ptr<ReplicaPool>& pool() const { return pool_; }
  EngineLoad load() const;

 private:
  friend ReplicaPool;

  bool has_work_for(int thread) const;

  std::shared_ptr<ReplicaPool> pool_;
  LoadedModel model_;
  BatchMaker make_batch_;
  Role role_;
  WorkQueue queue_;
  std::stop_source stop_;
  std::deque<Replica> replicas_;
  std::atomic<int> busy_{0};
};

}  // namespace voxmill
