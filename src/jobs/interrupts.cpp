#include "jobs/interrupts.h"

#include <poll.h>
#include <unistd.h>
#include <atomic>
#include <csignal>
#include <cstring>
#include <initializer_list>
#include <tuple>

namespace voxmill {
namespace {

std::atomic<const char*> last_words;

void end_by(int number) {
  // A log that nobody reads must not keep the process alive.
  pollfd log{.fd = STDERR_FILENO, .events = POLLOUT};
  if (::poll(&log, 1, 1000) > 0) {
    if (::isatty(STDERR_FILENO) != 0) std::ignore = ::write(STDERR_FILENO, "\n", 1);
    std::ignore = ::write(STDERR_FILENO, last_words, std::strlen(last_words));
  }
  std::raise(number);
  // A container's first process outlives a signal that it does not handle.
  ::_exit(128 + number);
}

}  // namespace

void announce_interrupts(const char* line) {
  last_words = line;
  for (const int number : {SIGINT, SIGTERM}) {
    struct sigaction action {};
    // A shell starts a background job with Ctrl-C ignored.
    if (::sigaction(number, nullptr, &action) != 0 || action.sa_handler == SIG_IGN) continue;
    action.sa_handler = end_by;
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_NODEFER);
    ::sigaction(number, &action, nullptr);
  }
}

}  // namespace voxmill
