#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <mutex>

namespace voxmill {

// One thread's work, split into tasks that any other thread may take. Helpers come and go, and none has to come.
class ThreadTeam {
 public:
  static constexpr int kWidest = 16;  // the narrowest product has this many blocks to share out

  // `width` is the most threads that may work together, the owner included.
  explicit ThreadTeam(int width = 1) : width_(width) {}

  int width() const { return width_; }

  // For the owner. Calls task(0) to task(count - 1), waits for all, and then rethrows a task's exception.
  template <typename Task>
  void run(int count, const Task& task) {
    run(count, &task, [](const void* callable, int index) { (*static_cast<const Task*>(callable))(index); });
  }

  // Calls task(first, end) on ranges that cover 0 to `count`. Each starts at a multiple of `unit`.
  template <typename Task>
  void run_ranges(int count, int unit, const Task& task) {
    const std::int64_t units = (count + unit - 1) / unit;
    const int tasks = static_cast<int>(units < most_ranges() ? units : most_ranges());
    run(tasks, [&](int index) {
      const int end = static_cast<int>(units * (index + 1) / tasks) * unit;
      task(static_cast<int>(units * index / tasks) * unit, end < count ? end : count);
    });
  }

  // For any thread. Runs the tasks that are waiting, and returns whether there were any.
  bool help() { return take_tasks(times_helpers_); }

  // Call it before any helper comes, to add up the time that other threads spend on the tasks.
  void time_helpers() { times_helpers_ = true; }
  double helped_seconds() const { return helped_seconds_; }

 private:
  using Call = void (*)(const void* callable, int index);

  // Two for each thread let a late helper still take a share.
  int most_ranges() const { return width_ == 1 ? 1 : 2 * width_; }
  void run(int count, const void* callable, Call call);
  bool take_tasks(bool is_timed);

  int width_;
  const void* callable_ = nullptr;
  Call call_ = nullptr;
  bool times_helpers_ = false;
  std::atomic<double> helped_seconds_{0};
  std::mutex error_mutex_;
  std::exception_ptr error_;
  alignas(64) std::atomic<std::uint64_t> ticket_{0};  // the count of tasks in the high half, the next in the low
  alignas(64) std::atomic<int> unfinished_{0};
};

// One turn of a wait that should be short. Now and then it lets another thread have the core.
void spin(unsigned& turns);

}  // namespace voxmill
