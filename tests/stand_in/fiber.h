// A stack of its own, to and from which a host thread can switch.
#pragma once

#include <ucontext.h>

#include <csetjmp>
#include <cstddef>
#include <memory>

namespace stand_in {

class Fiber {
 public:
  // Stands for the host thread's own stack.
  Fiber() = default;
  // `entry` must call `entered` first, and never return. `number` spreads the stacks over the cache.
  Fiber(void (*entry)(), size_t number);
  ~Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  // Call this on the running fiber. It returns when another switches back.
  void switch_to(Fiber& next);
  static void entered();

 private:
  std::jmp_buf resume_;  // swapcontext would make a system call at each switch
  std::unique_ptr<ucontext_t> start_;
  bool started_ = true;
  void* mapping_ = nullptr;
  const void* bottom_ = nullptr;
  size_t size_ = 0;
};

}  // namespace stand_in
