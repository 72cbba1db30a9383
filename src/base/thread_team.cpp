#include "base/thread_team.h"

#include <thread>
#include <utility>

#include "base/cores.h"

namespace voxmill {

void ThreadTeam::run(int count, const void* callable, Call call) {
  if (count <= 1 || width_ == 1) {
    for (int index = 0; index < count; ++index) call(callable, index);
    return;
  }
  callable_ = callable;
  call_ = call;
  unfinished_.store(count, std::memory_order_relaxed);
  ticket_.store(static_cast<std::uint64_t>(count) << 32, std::memory_order_release);
  take_tasks(false);
  for (unsigned turns = 0; unfinished_.load(std::memory_order_acquire) > 0;) spin(turns);
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

bool ThreadTeam::take_tasks(bool is_timed) {
  bool helped = false;
  std::uint64_t ticket = ticket_.load(std::memory_order_relaxed);
  while (static_cast<std::uint32_t>(ticket) < ticket >> 32) {
    // The task is read only after it is claimed, so it does no harm if this ticket is a later run's.
    if (!ticket_.compare_exchange_weak(ticket, ticket + 1, std::memory_order_acquire, std::memory_order_relaxed)) {
      continue;
    }
    const double start = is_timed ? thread_seconds() : 0;
    try {
      call_(callable_, static_cast<int>(static_cast<std::uint32_t>(ticket)));
    } catch (...) {
      const std::lock_guard lock(error_mutex_);
      error_ = std::current_exception();
    }
    if (is_timed) helped_seconds_ += thread_seconds() - start;
    unfinished_.fetch_sub(1, std::memory_order_release);
    helped = true;
    ticket = ticket_.load(std::memory_order_relaxed);
  }
  return helped;
}

void spin(unsigned& turns) {
  if (++turns % 128 == 0) std::this_thread::yield();
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace voxmill
