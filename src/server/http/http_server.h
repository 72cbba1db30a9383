#pragma once

#include <chrono>
#include <memory>

#include "server/http/message.h"

namespace voxmill {

struct HttpOptions {
  std::string host = "127.0.0.1";
  int port = 8080;  // zero for any that is free
  std::string tls_certificate;
  std::string tls_key;
  int most_connections = 1024;
  int patience_seconds = 30;
  int drain_seconds = 25;  // SageMaker and Kubernetes kill after 30
};

// A thread for each connection. Requests last far longer than starting one does, and each reads its own audio.
class HttpServer {
 public:
  // Takes the address, but lets nobody connect yet. Throws `usage`.
  explicit HttpServer(const HttpOptions& options);
  ~HttpServer();

  bool is_on_loopback() const;

  // Returns the address, such as "http://127.0.0.1:8080". From now on, SIGTERM and SIGINT are kept for `run`.
  std::string listen();

  // Serves until one of those signals, calls `on_drain`, and lets the requests under way finish.
  void run(const RequestHandler& handler, const std::function<void()>& on_drain);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace voxmill
