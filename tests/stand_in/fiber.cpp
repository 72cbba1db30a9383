#include "fiber.h"

#include <sys/mman.h>

#include "errors.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace stand_in {
namespace {

constexpr size_t kStackGuardBytes = size_t{64} << 10;
constexpr size_t kStackBytes = size_t{256} << 10;

#ifdef __SANITIZE_ADDRESS__
thread_local Fiber* fiber_left = nullptr;
#endif

// Switches are most of the time of a kernel that waits, and the compiler's jump costs a fraction of the C library's.
// Clang lacks it for Arm.
#ifdef __x86_64__
#define STAND_IN_MARK(place) __builtin_setjmp(reinterpret_cast<void**>(place))
[[gnu::noinline, gnu::no_sanitize_address]] void jump_to(std::jmp_buf place) {
  __builtin_longjmp(reinterpret_cast<void**>(place), 1);
}
#else
#define STAND_IN_MARK(place) _setjmp(place)
void jump_to(std::jmp_buf place) { _longjmp(place, 1); }
#endif

}  // namespace

Fiber::Fiber(void (*entry)(), size_t number) : start_(std::make_unique<ucontext_t>()), started_(false) {
  mapping_ = mmap(nullptr, kStackGuardBytes + kStackBytes, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (mapping_ == MAP_FAILED || mprotect(mapping_, kStackGuardBytes, PROT_NONE) != 0) die("cannot map a stack");
  getcontext(start_.get());
  bottom_ = start_->uc_stack.ss_sp = static_cast<char*>(mapping_) + kStackGuardBytes;
  size_ = start_->uc_stack.ss_size = kStackBytes - number % 128 * 448;
  makecontext(start_.get(), entry, 0);
}

Fiber::~Fiber() {
  if (mapping_ == nullptr) return;
#ifdef __SANITIZE_ADDRESS__
  ASAN_UNPOISON_MEMORY_REGION(bottom_, size_);
#endif
  munmap(mapping_, kStackGuardBytes + kStackBytes);
}

// Not instrumented, or the sanitizer would clear the stack's red zones at each switch.
[[gnu::no_sanitize_address]] void Fiber::switch_to(Fiber& next) {
  [[maybe_unused]] void* fake_stack = nullptr;
  if (STAND_IN_MARK(resume_) == 0) {
#ifdef __SANITIZE_ADDRESS__
    fiber_left = this;
    __sanitizer_start_switch_fiber(&fake_stack, next.bottom_, next.size_);
#endif
    if (next.started_) jump_to(next.resume_);
    next.started_ = true;
    setcontext(next.start_.get());
  }
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_finish_switch_fiber(fake_stack, &fiber_left->bottom_, &fiber_left->size_);
#endif
}

void Fiber::entered() {
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_finish_switch_fiber(nullptr, &fiber_left->bottom_, &fiber_left->size_);
#endif
}

}  // namespace stand_in
