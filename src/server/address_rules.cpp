#include "server/address_rules.h"

#include <arpa/inet.h>
#include <netdb.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <memory>

#include "base/error.h"
#include "hub/url.h"
#include "server/http/message.h"

namespace voxmill {
namespace {

constexpr int kBitsBeforeV4 = 96;

Subnet of_v4(const void* four_bytes) {
  Subnet address;
  address.bytes[10] = address.bytes[11] = 0xFF;
  std::memcpy(&address.bytes[12], four_bytes, 4);
  return address;
}

Subnet address_of(const sockaddr& socket) {
  if (socket.sa_family == AF_INET) return of_v4(&reinterpret_cast<const sockaddr_in&>(socket).sin_addr);
  Subnet address;
  if (socket.sa_family == AF_INET6) {
    std::memcpy(address.bytes.data(), &reinterpret_cast<const sockaddr_in6&>(socket).sin6_addr, 16);
  }
  return address;
}

bool is_in_any(const Subnet& address, std::initializer_list<std::string_view> networks) {
  return std::ranges::any_of(networks, [&](std::string_view text) { return Subnet::parse(text).contains(address); });
}

// IANA's blocks for special purposes, and the address at which Azure's hosts serve their guests.
bool is_public(const Subnet& address) {
  if (is_in_any(address, {"64:ff9b::/96"})) return is_public(of_v4(&address.bytes[12]));
  return is_in_any(address, {"0.0.0.0/0", "2000::/3"}) &&
         !is_in_any(address, {"0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "168.63.129.16",
                              "169.254.0.0/16", "172.16.0.0/12", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24",
                              "192.168.0.0/16", "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "224.0.0.0/3",
                              "2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20"});
}

}  // namespace

Subnet Subnet::parse(std::string_view text) {
  const std::string address(text.substr(0, text.find('/')));
  Subnet network;
  in_addr four{};
  const bool is_v4 = ::inet_pton(AF_INET, address.c_str(), &four) == 1;
  if (is_v4) network = of_v4(&four);
  bool is_good = is_v4 || ::inet_pton(AF_INET6, address.c_str(), network.bytes.data()) == 1;
  if (address.size() < text.size()) {
    std::uint8_t bits = 0;
    const auto [end, error] = std::from_chars(text.data() + address.size() + 1, text.data() + text.size(), bits);
    network.bits = bits + (is_v4 ? kBitsBeforeV4 : 0);
    is_good = is_good && error == std::errc() && end == text.data() + text.size() && network.bits <= 128;
  }
  if (!is_good) throw Error(ErrorCode::usage, "'{}' is not an address or a network, such as 10.0.0.0/8", text);
  return network;
}

bool Subnet::contains(const Subnet& address) const {
  for (int bit = 0; bit < bits; ++bit) {
    if (((bytes[bit / 8] ^ address.bytes[bit / 8]) & (0x80 >> (bit % 8))) != 0) return false;
  }
  return true;
}

bool AddressRules::allows(const Subnet& address) const {
  return is_public(address) || std::ranges::any_of(allowed, [&](const Subnet& each) { return each.contains(address); });
}

AddressCheck AddressRules::as_check() const {
  return [rules = *this](const sockaddr& socket) { return rules.allows(address_of(socket)); };
}

void AddressRules::check_url(const std::string& url, const std::string& parameter) const {
  std::string plain = url;
  std::ranges::replace(plain, ' ', '+');  // a fetch escapes it
  const std::string host = host_in_url(plain);
  if (!is_http_url(url) || host.empty() || std::ranges::any_of(url, [](unsigned char byte) { return byte < ' '; })) {
    throw bad_parameter(parameter, "it must be an http or https address");
  }
  addrinfo* found = nullptr;
  if (::getaddrinfo(host.c_str(), nullptr, nullptr, &found) != 0) return;  // it may resolve by the time it is used
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> owner(found, ::freeaddrinfo);
  for (const addrinfo* each = found; each != nullptr; each = each->ai_next) {
    if (allows(address_of(*each->ai_addr))) return;
  }
  throw bad_parameter(parameter,
                      "it is a private address, which the server reaches only if it was started with --allow-address");
}

}  // namespace voxmill
