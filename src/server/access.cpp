#include "server/access.h"

#include <fmt/ranges.h>
#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <algorithm>

#include "base/ascii.h"
#include "base/error.h"
#include "hub/url.h"
#include "text/csv.h"
#include "text/rules/list_file.h"

namespace voxmill {
namespace {

// Digests are all of one size, so comparing them does not even tell a key's length.
std::array<unsigned char, 32> digest_of_key(std::string_view key) {
  std::array<unsigned char, 32> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(key.data()), key.size(), digest.data());
  return digest;
}

// Without a comment after it, or a spreadsheet's quotes and empty cells.
std::string key_in(std::string_view line) {
  return only_cell(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
}

// Random letters have capitals all over, and do not come apart into words.
bool is_like_words(std::string_view key) {
  constexpr std::size_t kLongestWord = 19;
  const auto capitals = std::ranges::count_if(key, [](char byte) { return byte >= 'A' && byte <= 'Z'; });
  const bool has_small = key.find_first_of("abcdefghijklmnopqrstuvwxyz") != key.npos;
  return key.find_first_of("0123456789") == key.npos && (capitals <= 3 || !has_small) &&
         (key.size() <= kLongestWord || key.find_first_of("-_") != key.npos);
}

}  // namespace

Access::Access(std::span<const std::string> keys, const std::string& key_file, bool is_on_loopback)
    : is_on_loopback_(is_on_loopback) {
  if (!key_file.empty()) add_file(key_file);
  for (const std::string& key : keys) add(key);
}

void Access::add_file(const std::string& path) {
  ListFile file(path);
  std::erase_if(file.lines, [](const ListLine& line) {
    return without_spaces_around(line.text).starts_with(';') ||
           is_made_of(line.text, "api key apikey token access bearer auth value voxmill deepgram openai client list");
  });
  constexpr std::size_t kShortKey = 8;
  std::size_t longest_true_key = 0;
  for (const ListLine& line : file.lines) {
    if (const std::string key = key_in(line.text); !is_like_words(key))
      longest_true_key = std::max(longest_true_key, key.size());
  }
  file.visit([&](std::string_view line) {
    const std::string key = key_in(line);
    if (key.find_first_of(",;\t") != key.npos && !line.starts_with('"' + key)) {
      throw Error(ErrorCode::usage,
                  "this looks like several columns; give each key by itself, within double quotes if it has a comma");
    }
    if (is_like_words(key) ? longest_true_key > 0 : key.size() < kShortKey && longest_true_key >= 2 * kShortKey) {
      throw Error(ErrorCode::usage,
                  "this looks like a heading; start it with # if it is, or else use a longer key with a digit in it");
    }
    add(key);
  });
  if (digests_.empty()) throw Error(ErrorCode::usage, "{} holds no API key; write one a line", path);
}

void Access::add(std::string_view key) {
  key = without_spaces_around(key);
  if (key.empty() || std::ranges::any_of(key, [](unsigned char byte) { return byte <= ' ' || byte > '~'; })) {
    throw Error(ErrorCode::usage, "an API key must be printable ASCII, with no spaces");
  }
  if (std::ranges::count(digests_, digest_of_key(key)) == 0) digests_.push_back(digest_of_key(key));
}

std::string Access::admit(const Request& request) const {
  if (!has_keys()) {
    refuse_other_sites(request);
    return request.address;
  }
  const std::string header = request.header("authorization");
  const std::string scheme = ascii_lower_case(header.substr(0, header.find(' ')));
  const auto given = digest_of_key(without_spaces_around(std::string_view(header).substr(scheme.size())));
  bool is_known = false;
  for (const auto& digest : digests_) is_known |= CRYPTO_memcmp(digest.data(), given.data(), given.size()) == 0;
  if (is_known && (scheme == "token" || scheme == "bearer"))
    return fmt::format("key-{:02x}", fmt::join(std::span(given).first(8), ""));
  throw HttpError(401, "invalid_api_key", "the API key is missing or wrong; send 'Authorization: Bearer KEY'");
}

// With no key, any page in a browser could post here, even under a name of its own that resolves to this machine.
void Access::refuse_other_sites(const Request& request) const {
  const std::string origin = ascii_lower_case(request.header("origin"));
  if (origin.empty()) return;
  const std::string host = host_in_url(origin);
  const bool is_local = host == "localhost" || host == "127.0.0.1" || host == "::1";
  if (origin.ends_with("://" + ascii_lower_case(request.header("host"))) && (is_local || !is_on_loopback_)) return;
  throw HttpError(403, "foreign_origin", "a page of another site may not use a server that has no API key");
}

}  // namespace voxmill
