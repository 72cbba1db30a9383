#include "hub/url.h"

#include <curl/curl.h>

#include <algorithm>
#include <cctype>
#include <memory>
#include <new>

#include "base/ascii.h"

namespace voxmill {
namespace {

constexpr std::string_view kAfterScheme = "://";

// Also right for an address that libcurl refuses, since that one must be named in a message.
struct PublicParts {
  std::string_view scheme, host, path;

  explicit PublicParts(std::string_view url) : scheme(url.substr(0, url.find(kAfterScheme))) {
    url = url.substr(0, url.find_first_of("?#")).substr(scheme.size() + kAfterScheme.size());
    host = url.substr(0, url.find('/'));
    path = url.substr(host.size());
    host.remove_prefix(host.rfind('@') + 1);
  }
};

std::string url_part(const std::string& address, CURLUPart which) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  char* found = nullptr;
  if (!url || curl_url_set(url.get(), CURLUPART_URL, address.c_str(), 0) != CURLUE_OK ||
      curl_url_get(url.get(), which, &found, 0) != CURLUE_OK) {
    return "";
  }
  const std::unique_ptr<char, decltype(&curl_free)> part(found, curl_free);
  return part.get();
}

}  // namespace

bool is_url(std::string_view text) {
  const std::size_t scheme_size = text.find(kAfterScheme);
  if (scheme_size == 0 || scheme_size == std::string_view::npos) return false;
  return std::ranges::all_of(text.substr(0, scheme_size), [](unsigned char c) { return std::isalnum(c) != 0; });
}

bool is_http_url(std::string_view text) {
  const std::string start(text.substr(0, 8));
  return curl_strnequal(start.c_str(), "http://", 7) != 0 || curl_strequal(start.c_str(), "https://") != 0;
}

std::string public_url(std::string_view url) {
  const PublicParts parts(url);
  return std::string(parts.scheme).append(kAfterScheme).append(parts.host).append(parts.path);
}

std::vector<std::pair<std::string, std::optional<std::string>>> parameters_in(std::string_view query) {
  std::vector<std::pair<std::string, std::optional<std::string>>> parameters;
  while (!query.empty()) {
    std::string field(query.substr(0, query.find('&')));
    query.remove_prefix(std::min(field.size() + 1, query.size()));
    if (field.empty()) continue;
    std::ranges::replace(field, '+', ' ');
    const std::size_t equals = field.find('=');
    parameters.emplace_back(percent_decoded(field.substr(0, equals)), std::nullopt);
    if (equals != std::string::npos) parameters.back().second = percent_decoded(field.substr(equals + 1));
  }
  return parameters;
}

std::string unsigned_query(std::string_view url) {
  url = url.substr(0, url.find('#'));
  auto parameters = parameters_in(url.substr(std::min(url.find('?'), url.size() - 1) + 1));
  const auto has = [&](std::string_view name) {
    return std::ranges::any_of(parameters, [&](const auto& each) { return ascii_lower_case(each.first) == name; });
  };
  // Short names, such as "st", may mean something else where there is no signature.
  const bool is_azures = has("sig");
  const bool is_signed = has("signature");
  std::ranges::stable_sort(parameters, {}, [](const auto& each) { return each.first; });
  std::string query;
  for (const auto& [given, value] : parameters) {
    const std::string name = ascii_lower_case(given);
    if (name.starts_with("x-amz-") || name.starts_with("x-goog-") || name.starts_with("response-content-") ||
        is_among(name, "expires response-cache-control response-expires") ||
        (is_signed && is_among(name, "signature awsaccesskeyid googleaccessid key-pair-id policy keyname urlprefix")) ||
        (is_azures && is_among(name,
                               "sig sv ss srt sr sp st se si sip spr sdd ses skoid sktid skt ske sks skv skdutid saoid "
                               "suoid sduoid scid rscc rscd rsce rscl rsct"))) {
      continue;
    }
    query.append(given).append(1, '\0').append(value.value_or("")).append(1, '\0');
  }
  return query;
}

std::string server_in_url(const std::string& url) {
  return url.substr(0, url.find_first_of("/?#", url.find("://") + 3));
}

std::string scheme_in_url(const std::string& url) { return url_part(url, CURLUPART_SCHEME); }

std::string host_in_url(const std::string& url) {
  std::string host = url_part(url, CURLUPART_HOST);
  std::erase_if(host, [](char c) { return c == '[' || c == ']'; });
  return host;
}

std::string percent_decoded(const std::string& text) {
  int size = 0;
  const std::unique_ptr<char, decltype(&curl_free)> decoded(curl_easy_unescape(nullptr, text.c_str(), 0, &size),
                                                            curl_free);
  if (!decoded) throw std::bad_alloc();
  return {decoded.get(), static_cast<std::size_t>(size)};
}

std::string path_in_url(std::string_view url) {
  std::string name = percent_decoded(std::string(PublicParts(url).path));
  // No file's name can hold it.
  std::ranges::replace(name, '\0', '_');
  return name;
}

}  // namespace voxmill
