#pragma once

// What the threads of a profiled run write down, and the costs that follow from it.

#include <atomic>
#include <deque>
#include <limits>
#include <map>
#include <mutex>
#include <thread>

#include "base/cores.h"
#include "lab/profile/profile.h"

namespace voxmill {

// A moment by both of a thread's clocks.
struct Moment {
  double wall = wall_seconds();
  double core = thread_seconds();
};

// One thread's part. Times here are seconds of one core or GPU.
struct Page {
  Track track;
  std::map<std::string, Cost> costs;  // by name
  double free_since = 0;              // for a replica, when it last left the model
  double starved = 0;                 // outside the model, while inputs were still to be read
  double helped_early = 0;            // by other threads, while inputs were still to be read
  double preempted = 0;               // inside the model, but without a core
  double beside_gpu = 0;              // inside the model, but neither using its GPU nor waiting for it

  Cost& cost(const std::string& name, CostKind kind) { return costs.try_emplace(name, Cost{name, kind}).first->second; }
};

class Ledger {
 public:
  // Together they bound the memory of a long run, and the size of its trace.
  static constexpr int kMostStages = 50'000;
  static constexpr int kMostNodes = 250'000;

  // `origin` is the wall time at which the profile began.
  Ledger(double origin, std::size_t inputs) : origin_(origin), unread_(inputs) {}

  Page& new_replica();
  Page& this_reader();

  // Both take wall times. A stage that follows closely on one of its name joins it.
  void add_stage(Page& page, Span span);
  void add_node(Page& page, Span span);

  // A replica's wait, from its last work until now.
  void add_wait(Page& page, double now);

  void finish_reading_one();
  bool is_reading() const { return unread_ > 0; }

  // Call it once all threads have ended, with `profile.seconds` set. It fills in the costs and the tracks.
  void close(Profile& profile);

 private:
  void add_idle_costs(Profile& profile, double run_seconds) const;
  void add_idle_gpu_costs(Profile& profile) const;

  const double origin_;
  const double opened_ = wall_seconds();
  std::atomic<std::size_t> unread_;
  std::atomic<double> all_read_{std::numeric_limits<double>::infinity()};
  std::atomic<long> stages_{0};
  std::atomic<long> nodes_{0};
  std::mutex mutex_;
  std::deque<Page> replicas_;
  std::map<std::thread::id, Page> readers_;
};

}  // namespace voxmill
