#include "server/http/hang_up_watch.h"

#include <poll.h>
#include <sys/eventfd.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace voxmill {

HangUpWatch::HangUpWatch(int socket, std::stop_source hung_up) : ending_(::eventfd(0, EFD_CLOEXEC)) {
  if (!ending_) throw std::system_error(errno, std::generic_category(), "cannot watch the connection");
  thread_ = std::jthread([socket, ending = ending_.get(), hung_up = std::move(hung_up)]() mutable {
    std::array<pollfd, 2> watched{{{socket, POLLRDHUP, 0}, {ending, POLLIN, 0}}};
    while (::poll(watched.data(), watched.size(), -1) < 0 && errno == EINTR) {
    }
    if (watched[0].revents != 0) hung_up.request_stop();
  });
}

HangUpWatch::~HangUpWatch() { ::eventfd_write(ending_.get(), 1); }

}  // namespace voxmill
