#pragma once

#include <sys/socket.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

namespace voxmill {

struct HttpResponse {
  long status = 0;
  // Names are in lower case. Those that start with x- last across redirects, and their first value stands.
  std::map<std::string, std::string> headers;
  std::string failure;    // why the exchange broke off, if it did
  bool may_pass = false;  // a failure or a status that another try may not meet
  long retry_after_seconds = 0;

  std::string header(const std::string& name) const;
  std::chrono::milliseconds wait_before_retry(int failures_in_a_row) const;
  bool succeeded() const { return failure.empty() && status >= 200 && status < 300; }
};

using AddressCheck = std::function<bool(const sockaddr&)>;

// Requests to one server, through the proxy and with the certificates that the environment names. It follows
// redirects, but never from HTTPS to HTTP, and the token goes to no other host or port.
class HttpClient {
 public:
  // Throws std::invalid_argument unless `base_url` is an HTTP or HTTPS address. A stop breaks off an exchange.
  HttpClient(const std::string& base_url, const std::string& token, long stall_seconds, std::stop_token stop = {});
  ~HttpClient();

  // The server, without any password that its address holds.
  const std::string& host() const;

  // For an address that a stranger gave. Every connection, a redirect's too, must pass the check, no proxy is used,
  // and a server that only trickles counts as stalled.
  void confine(AddressCheck may_connect);

  // Follows no redirect, and ignores the reply's body.
  HttpResponse send_json(const std::string& method, const std::string& path, const std::string& json);

  // Stops at a redirect, and counts it a success, if `is_enough` accepts it.
  HttpResponse head(const std::string& path, const std::function<bool(const HttpResponse&)>& is_enough);

  // Gets a part of the body and its position in the whole. That restarts at zero if the server knows no ranges,
  // or if the file no longer has the ETag `version`.
  using BodySink = std::function<void(std::uint64_t position, std::string_view bytes)>;
  HttpResponse get(const std::string& path, std::uint64_t from, const BodySink& sink, const std::string& version = "");

 private:
  struct Session;
  std::unique_ptr<Session> session_;
};

}  // namespace voxmill
