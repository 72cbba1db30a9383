#pragma once

#include <sys/socket.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hub/http_client.h"

namespace voxmill {

// An IPv6 network. IPv4 lies within ::ffff:0:0/96.
struct Subnet {
  std::array<std::uint8_t, 16> bytes{};
  int bits = 128;

  // Such as "10.0.0.0/8", "fd00::/8" or a single address. Throws `usage`.
  static Subnet parse(std::string_view text);

  bool contains(const Subnet& address) const;
};

// Where the server may connect for a client: to public addresses, and to the networks that the operator allows.
struct AddressRules {
  std::vector<Subnet> allowed;

  bool allows(const Subnet& address) const;
  AddressCheck as_check() const;

  // Tells a client early what as_check() would refuse later. Throws HttpError naming the parameter.
  void check_url(const std::string& url, const std::string& parameter) const;
};

}  // namespace voxmill
