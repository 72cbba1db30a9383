#pragma once

#include <csignal>
#include <initializer_list>

namespace voxmill {

// While it lives, this thread does not take the signals that ask a process to end. Threads started meanwhile never do.
// If all other threads were started so, a signal ends the process only once this is gone.
class DeferredInterrupts {
 public:
  DeferredInterrupts() {
    sigset_t interrupts;
    sigemptyset(&interrupts);
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&interrupts, number);
    pthread_sigmask(SIG_BLOCK, &interrupts, &before_);
  }
  DeferredInterrupts(const DeferredInterrupts&) = delete;
  DeferredInterrupts& operator=(const DeferredInterrupts&) = delete;
  ~DeferredInterrupts() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

// From now on, Ctrl-C and SIGTERM print this line, which must last for ever, before they end the process.
void announce_interrupts(const char* line);

}  // namespace voxmill
