#include "server/http/connection.h"

#include <fmt/format.h>

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <limits>
#include <vector>

#include "base/ascii.h"
#include "server/http/wire.h"

namespace voxmill {
namespace {

namespace http = boost::beast::http;

constexpr std::uint32_t kMostHeadBytes = 65535;
constexpr std::size_t kBodyPieceBytes = 65536;
constexpr std::uint64_t kSlowestBytesPerSecond = 1000;
constexpr std::size_t kLongestReplyHeader = 2000;

// Load balancers expect to be the first to close, most of them after 60 s.
constexpr std::chrono::seconds kIdleTime{75};

std::string head_of(const Response& response, bool stays_open) {
  std::string head =
      fmt::format("HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nConnection: {}\r\n", response.status,
                  std::string(http::obsolete_reason(http::int_to_status(response.status))), response.content_type,
                  response.body.size(), stays_open ? "keep-alive" : "close");
  for (const auto& [name, given] : response.headers) {
    std::string value = given.substr(0, kLongestReplyHeader);
    std::ranges::replace_if(
        value, [](unsigned char byte) { return byte < ' ' || byte > '~'; }, '?');
    head += fmt::format("{}: {}\r\n", name, value);
  }
  return head + "\r\n";
}

HttpError too_large(std::uint64_t most_bytes) {
  return {413, "too_large", fmt::format("the body is over the limit of {} bytes", most_bytes)};
}

HttpError too_slow() { return {408, "too_slow", "the request did not arrive in time"}; }

// One request and its reply.
class RoundTrip {
 public:
  RoundTrip(Wire& wire, boost::beast::flat_buffer& unparsed, const ConnectionTerms& terms)
      : wire_(wire), unparsed_(unparsed), terms_(terms) {
    parser_.header_limit(kMostHeadBytes);
    parser_.body_limit(std::numeric_limits<std::uint64_t>::max());
  }

  // Returns whether the connection can take another.
  bool run(const RequestHandler& handler, Seats::Seat& seat) {
    const Request request = read_head();
    seat.enter(Seats::Stage::being_served);
    const Response response = handler(request);
    seat.enter(Seats::Stage::sending_reply, response.client);
    watch_.reset();
    const bool stays_open =
        !request.fault && parser_.is_done() && parser_.keep_alive() && !terms_.draining.stop_requested();
    const bool is_sent = send(head_of(response, stays_open)) && (request.method == "HEAD" || send(response.body));
    seat.enter(Seats::Stage::awaiting_request);
    if (is_sent && !parser_.is_done()) wire_.linger();
    return is_sent && stays_open;
  }

 private:
  bool send(std::string_view bytes) { return wire_.write(bytes, terms_.patience, terms_.aborting); }

  Request read_head() {
    Wire::Status status;
    wire_.expire_at(Wire::Clock::now() + terms_.patience);
    http::read_header(wire_, unparsed_, parser_, status);
    const auto& head = parser_.get();
    const std::string target(head.target());
    const std::size_t mark = std::min(target.find('?'), target.size());
    Request request{.path = target.substr(0, mark),
                    .query = target.substr(std::min(mark + 1, target.size())),
                    .address = terms_.address,
                    .read_body = [this](std::uint64_t most, const BodySink& sink) { read_body(most, sink); },
                    .hung_up = hung_up_.get_token()};
    if (!target.empty()) request.method = std::string(head.method_string());
    for (const auto& field : head) {
      request.headers.emplace(ascii_lower_case(std::string(field.name_string())), std::string(field.value()));
    }
    if (status == http::error::header_limit || status == http::error::buffer_overflow) {
      request.fault.emplace(431, "too_large", "the address and the headers are over the limit of 64 KiB");
    } else if (status) {
      request.fault =
          status == asio::error::timed_out ? too_slow() : HttpError(400, "bad_request", "this is not valid HTTP");
    } else if (head.count(http::field::transfer_encoding) > 0 && !parser_.chunked()) {
      request.fault.emplace(400, "bad_request", "the only transfer encoding is chunked");
    }
    return request;
  }

  void read_body(std::uint64_t most_bytes, const BodySink& sink) {
    if (parser_.content_length().value_or(0) > most_bytes) throw too_large(most_bytes);
    if (!parser_.is_done() && boost::beast::iequals(parser_.get()[http::field::expect], "100-continue")) {
      send("HTTP/1.1 100 Continue\r\n\r\n");
    }
    unparsed_.reserve(kBodyPieceBytes);  // or Beast reads 512 bytes at a time
    std::vector<char> piece(kBodyPieceBytes);
    const Wire::Clock::time_point start = Wire::Clock::now();
    for (std::uint64_t total = 0; !parser_.is_done();) {
      const auto earned = start + std::chrono::seconds(total / kSlowestBytesPerSecond);
      wire_.expire_at(std::min(Wire::Clock::now(), earned) + terms_.patience);
      parser_.get().body().data = piece.data();
      parser_.get().body().size = piece.size();
      Wire::Status status;
      http::read_some(wire_, unparsed_, parser_, status);
      if (status && status != http::error::need_buffer) throw error_in_body(status);
      const std::size_t count = piece.size() - parser_.get().body().size;
      total += count;
      if (total > most_bytes) throw too_large(most_bytes);
      sink({piece.data(), count});
    }
    watch_.emplace(wire_.descriptor(), hung_up_);
  }

  HttpError error_in_body(const Wire::Status& status) const {
    if (terms_.aborting.stop_requested()) return {503, "cancelled", "the server is stopping; try again"};
    if (status == asio::error::timed_out) return too_slow();
    return {422, "cut_upload", "the upload ended early, or its chunks are malformed; send it again"};
  }

  Wire& wire_;
  boost::beast::flat_buffer& unparsed_;
  const ConnectionTerms& terms_;
  http::request_parser<http::buffer_body> parser_;
  std::stop_source hung_up_;
  std::optional<HangUpWatch> watch_;
};

auto stop_reading_on(const std::stop_token& stop, Wire& wire) {
  return std::stop_callback(stop, [socket = wire.descriptor()] { ::shutdown(socket, SHUT_RD); });
}

// A new client may be between connecting and sending, so a drain ends only connections that have had a reply.
bool await_request(Wire& wire, boost::beast::flat_buffer& unparsed, const ConnectionTerms& terms, bool is_first) {
  constexpr std::size_t kFirstBytes = 4096;
  if (unparsed.size() > 0) return true;
  const auto ending = stop_reading_on(is_first ? std::stop_token() : terms.draining, wire);
  wire.expire_at(Wire::Clock::now() + (is_first ? terms.patience : kIdleTime));
  Wire::Status status;
  unparsed.commit(wire.read_some(unparsed.prepare(kFirstBytes), status));
  return unparsed.size() > 0;
}

}  // namespace

void serve_connection(Wire& wire, Seats::Seat& seat, const ConnectionTerms& terms, const RequestHandler& handler) {
  const auto ending = stop_reading_on(terms.aborting, wire);
  wire.expire_at(Wire::Clock::now() + terms.patience);
  if (!wire.shake_hands()) return;
  boost::beast::flat_buffer unparsed(2 * kBodyPieceBytes);
  bool is_first = true;
  while (await_request(wire, unparsed, terms, is_first) && RoundTrip(wire, unparsed, terms).run(handler, seat))
    is_first = false;
}

}  // namespace voxmill
