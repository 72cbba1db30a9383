#include "hub/url.h"

#include <curl/curl.h>

#include <algorithm>
#include <cctype>
#include <memory>
#include <new>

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

std::string path_in_url(std::string_view url) {
  const std::string path(PublicParts(url).path);
  int size = 0;
  const std::unique_ptr<char, decltype(&curl_free)> decoded(curl_easy_unescape(nullptr, path.c_str(), 0, &size),
                                                            curl_free);
  if (!decoded) throw std::bad_alloc();
  std::string name(decoded.get(), size);
  // No file's name can hold it.
  std::ranges::replace(name, '\0', '_');
  return name;
}

}  // namespace voxmill
