#include "server/http/wire.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <array>
#include <cerrno>
#include <system_error>

namespace voxmill {
namespace {

constexpr std::chrono::seconds kLastChance{1};

}  // namespace

Wire::Wire(FileDescriptor socket, const asio::ip::tcp& protocol, asio::ssl::context* tls)
    : socket_(io_, protocol, socket.get()) {
  socket.release();
  socket_.set_option(asio::ip::tcp::no_delay(true));
  if (tls != nullptr) tls_.emplace(socket_, *tls);
}

template <typename Start>
std::size_t Wire::await(Start start, Status& status) {
  status = asio::error::timed_out;
  const auto end = [this] { return std::min(deadline_, cutoff_.load()); };
  if (Clock::now() >= end()) return 0;
  std::size_t count = 0;
  start([&](Status result, std::size_t bytes = 0) {
    if (result != asio::error::operation_aborted) status = result;
    count = bytes;
  });
  io_.restart();
  while (!io_.stopped() && Clock::now() < end()) io_.run_until(std::min(end(), Clock::now() + kLastChance));
  // TLS may answer one cancelled read with another.
  while (!io_.stopped()) {
    socket_.cancel();
    io_.poll();
  }
  return count;
}

bool Wire::shake_hands() {
  Status status;
  if (tls_) await([&](auto done) { tls_->async_handshake(asio::ssl::stream_base::server, done); }, status);
  return !status;
}

std::size_t Wire::receive(asio::mutable_buffer buffer, Status& status) {
  return await([&](auto done) { tls_ ? tls_->async_read_some(buffer, done) : socket_.async_read_some(buffer, done); },
               status);
}

bool Wire::write(std::string_view bytes, std::chrono::seconds patience, const std::stop_token& aborting) {
  const std::stop_callback hurry(aborting, [this] { cutoff_ = Clock::now() + kLastChance; });
  constexpr std::size_t kPieceBytes = 16384;
  Status status;
  while (!bytes.empty() && !status) {
    const asio::const_buffer piece(bytes.data(), std::min(bytes.size(), kPieceBytes));
    expire_at(Clock::now() + patience);
    bytes.remove_prefix(
        await([&](auto done) { tls_ ? tls_->async_write_some(piece, done) : socket_.async_write_some(piece, done); },
              status));
  }
  return !status;
}

void Wire::linger() {
  constexpr std::chrono::seconds kLinger{5};
  ::shutdown(descriptor(), SHUT_WR);
  Status status;
  expire_at(Clock::now() + kLinger);
  std::array<char, 65536> discarded{};
  while (!status) await([&](auto done) { socket_.async_read_some(asio::buffer(discarded), done); }, status);
}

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
