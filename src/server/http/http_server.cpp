#include "server/http/http_server.h"

#include <sys/resource.h>

#include "server/http/connection.h"
// After it, for Boost 1.74.
#include <boost/asio/signal_set.hpp>
#include <future>
#include <list>
#include <thread>

#include "base/error.h"

namespace voxmill {
namespace {

using Tcp = asio::ip::tcp;

// One host may use all of an IPv6 network of 64 bits.
std::string client_at(const asio::ip::address& address) {
  if (!address.is_v6() || address.to_v6().is_v4_mapped()) return address.to_string();
  auto bytes = address.to_v6().to_bytes();
  std::fill(bytes.begin() + 8, bytes.end(), 0);
  return asio::ip::address_v6(bytes).to_string();
}

asio::ssl::context tls_context(const HttpOptions& options) {
  asio::ssl::context tls(asio::ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(tls.native_handle(), TLS1_2_VERSION);
  tls.set_password_callback([](std::size_t, auto) { return std::string(); });  // or it would ask at the terminal
  Wire::Status status;
  if (tls.use_certificate_chain_file(options.tls_certificate, status)) {
    throw Error(ErrorCode::usage, "{} cannot be read as a certificate in PEM form", options.tls_certificate);
  }
  if (tls.use_private_key_file(options.tls_key, asio::ssl::context::pem, status) ||
      SSL_CTX_check_private_key(tls.native_handle()) != 1) {
    throw Error(ErrorCode::usage, "{} cannot be read as that certificate's key, in PEM form with no password",
                options.tls_key);
  }
  return tls;
}

// A request holds about eight descriptors, and the usual limit is 1,024.
void raise_descriptor_limit() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

struct HttpServer::State {
  HttpOptions options;
  asio::io_context io{1};
  Tcp::acceptor acceptor{io};
  Tcp::endpoint address;
  asio::signal_set signals{io};
  std::optional<asio::ssl::context> tls;
  std::stop_source draining;
  std::stop_source aborting;
  Seats seats;
  std::list<std::future<void>> connections;

  void forget_ended() {
    std::erase_if(connections, [](const std::future<void>& connection) {
      return connection.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
  }

  // The seat ends first, so that it never closes a descriptor that another connection has got.
  struct Connection {
    Connection(State& server, FileDescriptor socket, const std::string& client)
        : wire(std::move(socket), server.address.protocol(), server.tls ? &*server.tls : nullptr),
          seat(server.seats, client, [descriptor = wire.descriptor()] { ::shutdown(descriptor, SHUT_RDWR); }) {}

    Wire wire;
    Seats::Seat seat;
  };

  // Connections that are being served do not count here, since the router bounds them.
  // What a connection throws ends that connection alone, with its future.
  void start(Tcp::socket socket, const RequestHandler& handler) {
    forget_ended();
    if (seats.waiting() >= options.most_connections) seats.close_one();
    Wire::Status gone;
    const ConnectionTerms terms{std::chrono::seconds(options.patience_seconds),
                                client_at(socket.remote_endpoint(gone).address()), draining.get_token(),
                                aborting.get_token()};
    auto opened = std::make_unique<Connection>(*this, FileDescriptor(socket.release()), terms.address);
    connections.push_back(std::async(std::launch::async, [&handler, terms, opened = std::move(opened)]() mutable {
      const std::unique_ptr<Connection> connection = std::move(opened);
      serve_connection(connection->wire, connection->seat, terms, handler);
    }));
  }

  void accept_next(const RequestHandler& handler) {
    acceptor.async_accept([this, &handler](Wire::Status status, Tcp::socket socket) {
      try {
        if (!status) start(std::move(socket), handler);
      } catch (const std::runtime_error&) {
        status = asio::error::try_again;
      }
      if (!acceptor.is_open()) return;
      // Descriptors or threads have run out, and trying again at once would spin.
      if (status) std::this_thread::sleep_for(std::chrono::milliseconds(50));
      accept_next(handler);
    });
  }
};

HttpServer::HttpServer(const HttpOptions& options) : state_(std::make_unique<State>()) {
  state_->options = options;
  if (!options.tls_certificate.empty()) state_->tls.emplace(tls_context(options));
  try {
    const auto found =
        Tcp::resolver(state_->io).resolve(options.host, std::to_string(options.port), Tcp::resolver::passive);
    const Tcp::endpoint wanted = found.begin()->endpoint();
    state_->acceptor.open(wanted.protocol());
    state_->acceptor.set_option(Tcp::acceptor::reuse_address(true));
    state_->acceptor.bind(wanted);
    state_->address = state_->acceptor.local_endpoint();
  } catch (const boost::system::system_error& error) {
    throw Error(ErrorCode::usage, "cannot listen on {}, port {}: {}; give another --host or --port", options.host,
                options.port, error.code().message());
  }
}

HttpServer::~HttpServer() = default;

bool HttpServer::is_on_loopback() const { return state_->address.address().is_loopback(); }

std::string HttpServer::listen() {
  raise_descriptor_limit();
  state_->signals.add(SIGTERM);
  state_->signals.add(SIGINT);
  state_->acceptor.listen();
  const asio::ip::address host = state_->address.address();
  return fmt::format("{}://{}:{}", state_->tls ? "https" : "http",
                     host.is_v6() ? '[' + host.to_string() + ']' : host.to_string(), state_->address.port());
}

void HttpServer::run(const RequestHandler& handler, const std::function<void()>& on_drain) {
  State& state = *state_;
  state.signals.async_wait([&](Wire::Status, int) { state.acceptor.close(); });
  state.accept_next(handler);
  state.io.run();

  state.draining.request_stop();
  on_drain();
  const auto deadline = Wire::Clock::now() + std::chrono::seconds(state.options.drain_seconds);
  state.signals.async_wait([](Wire::Status, int) {});  // a second signal ends the wait
  state.io.restart();
  while (!state.connections.empty() && !state.io.stopped() && Wire::Clock::now() < deadline) {
    state.io.run_for(std::chrono::milliseconds(20));
    state.forget_ended();
  }
  state.aborting.request_stop();
  state.connections.clear();
}

}  // namespace voxmill
