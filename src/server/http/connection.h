#pragma once

#include "server/http/message.h"
#include "server/http/seats.h"
#include "server/http/wire.h"

namespace voxmill {

struct ConnectionTerms {
  std::chrono::seconds patience;  // with a silent client
  std::string address;
  std::stop_token draining;  // take no further request
  std::stop_token aborting;  // give up the one under way
};

// Answers requests until the client leaves or must.
void serve_connection(Wire& wire, Seats::Seat& seat, const ConnectionTerms& terms, const RequestHandler& handler);

}  // namespace voxmill
