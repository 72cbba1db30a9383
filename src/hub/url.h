#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace voxmill {

// Whether `text` begins like "s3://".
bool is_url(std::string_view text);
bool is_http_url(std::string_view text);

// Without its user, password, query and fragment, any of which may be a secret.
std::string public_url(std::string_view url);

// The parameters that choose what is fetched, in one order. Those of a signature, as S3, CloudFront, Google Cloud
// Storage and Azure define them, are left out.
std::string unsigned_query(std::string_view url);

// The name and value of each parameter of a query, decoded. One without "=" has no value.
std::vector<std::pair<std::string, std::optional<std::string>>> parameters_in(std::string_view query);

// All that comes before its path.
std::string server_in_url(const std::string& url);

// Both are empty if it is not a valid address. An IPv6 host has no brackets.
std::string scheme_in_url(const std::string& url);
std::string host_in_url(const std::string& url);

// With escapes such as %20 decoded.
std::string percent_decoded(const std::string& text);

// Its path, with escapes such as %20 decoded.
std::string path_in_url(std::string_view url);

}  // namespace voxmill
