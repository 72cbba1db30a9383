#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>

namespace voxmill {

// A refusal, which each API puts in its own shape.
struct HttpError : std::runtime_error {
  HttpError(int status_code, std::string name, const std::string& message, std::string parameter_name = "")
      : std::runtime_error(message), status(status_code), code(std::move(name)), parameter(std::move(parameter_name)) {}

  int status;
  std::string code;       // it holds nothing of the user's, so it may be logged
  std::string parameter;  // the option at fault, if one is
};

inline HttpError bad_parameter(const std::string& name, const std::string& why) {
  return {400, "invalid_parameter", name + ": " + why, name};
}

using BodySink = std::function<void(std::string_view bytes)>;

struct Request {
  std::string method;
  std::string path;
  std::string query;
  std::map<std::string, std::string> headers;  // names are in lower case
  std::string address;                         // of the other end
  std::optional<HttpError> fault;              // why the connection cannot serve it

  // Call it once at most. Throws HttpError if the body is too large, cut or slow.
  std::function<void(std::uint64_t most_bytes, const BodySink& sink)> read_body;

  // Requested if the client leaves after its body, or if the server must stop.
  std::stop_token hung_up;

  std::string header(const std::string& name) const {
    const auto found = headers.find(name);
    return found != headers.end() ? found->second : "";
  }
};

struct Response {
  int status = 200;
  std::string body;
  std::string content_type = "application/json";
  std::map<std::string, std::string> headers;
  std::string client;  // whose the connection has turned out to be
};

using RequestHandler = std::function<Response(const Request&)>;

}  // namespace voxmill
