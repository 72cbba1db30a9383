#pragma once

#include "server/http/message.h"
#include "server/http/wire.h"

namespace voxmill {

struct ConnectionTerms {
  std::chrono::seconds patience;  // with a silent client
  bool is_one_too_many = false;
  std::stop_token draining;  // take no further request
  std::stop_token aborting;  // give up the one under way
};

// Answers requests until the client leaves or must.
void serve_connection(Wire& wire, const ConnectionTerms& terms, const RequestHandler& handler);

}  // namespace voxmill
