#pragma once

// Boost 1.74 forgets to include it.
// The others.

#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <chrono>
#include <optional>
#include <stop_token>
#include <thread>
#include <utility>

#include "base/file_descriptor.h"

namespace voxmill {

namespace asio = boost::asio;

// A client's socket, with or without TLS, as a blocking stream whose calls end at a deadline.
class Wire {
 public:
  using Clock = std::chrono::steady_clock;
  using Status = boost::system::error_code;

  Wire(FileDescriptor socket, const asio::ip::tcp& protocol, asio::ssl::context* tls);

  int descriptor() { return socket_.native_handle(); }
  void expire_at(Clock::time_point deadline) { deadline_ = deadline; }
  bool shake_hands();

  // Discards what the client still sends, since closing on unread bytes may lose the reply.
  void linger();

  template <typename Buffers>
  std::size_t read_some(const Buffers& buffers, Status& status) {
    return receive(*asio::buffer_sequence_begin(buffers), status);
  }

  // Beast asks for this form as well.
  template <typename Buffers>
  std::size_t read_some(const Buffers& buffers);

  // Once `aborting` is set, the client has a second for all that is left.
  bool write(std::string_view bytes, std::chrono::seconds patience, const std::stop_token& aborting);

 private:
  std::size_t receive(asio::mutable_buffer buffer, Status& status);

  template <typename Start>
  std::size_t await(Start start, Status& status);

  asio::io_context io_{1};
  asio::ip::tcp::socket socket_;
  std::optional<asio::ssl::stream<asio::ip::tcp::socket&>> tls_;
  Clock::time_point deadline_;
  std::atomic<Clock::time_point> cutoff_ = Clock::time_point::max();
};

// While it lives, it requests a stop when nothing more can be read from a socket.
class HangUpWatch {
 public:
  HangUpWatch(int socket, std::stop_source hung_up);
  ~HangUpWatch();

 private:
  FileDescriptor ending_;
  std::jthread thread_;
};

}  // namespace voxmill
