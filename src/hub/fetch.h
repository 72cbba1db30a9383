#pragma once

#include <stop_token>
#include <string>

#include "base/file_descriptor.h"
#include "hub/http_client.h"

namespace voxmill {

struct FetchLimits {
  AddressCheck may_connect;  // empty for any address
  std::uint64_t most_bytes = kMaxUnnamedGigabytes * 1'000'000'000;
  std::function<void(std::uint64_t)> on_progress;  // hears the bytes so far, and may throw
};

// Downloads an HTTP or HTTPS address into an unnamed file. A broken transfer is resumed. No error quotes the address.
FileDescriptor fetch(const std::string& url, const std::stop_token& stop, const FetchLimits& limits = {});

// One try. A bad address is a failed response.
HttpResponse send_json(const std::string& method, const std::string& url, const std::string& json,
                       const AddressCheck& may_connect, const std::stop_token& stop);

}  // namespace voxmill
