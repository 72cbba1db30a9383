#include "hub/hub_name.h"

#include <algorithm>

namespace voxmill {
namespace {

constexpr std::size_t kLongestPart = 96;      // the Hub's own limit
constexpr std::size_t kLongestRevision = 80;  // escaped, it still fits a file name

bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

bool is_plain(std::string_view text, std::size_t longest, std::string_view punctuation) {
  const auto allowed = [&](char c) { return is_word_character(c) || punctuation.find(c) != std::string_view::npos; };
  return !text.empty() && text.size() <= longest && is_word_character(text.front()) && is_word_character(text.back()) &&
         text.find("..") == std::string_view::npos && std::ranges::all_of(text, allowed);
}

}  // namespace

std::optional<HubName> HubName::parse(std::string_view text) {
  const std::size_t at = text.find('@');
  const std::string_view name = text.substr(0, at);
  const std::size_t slash = name.find('/');
  if (slash == std::string_view::npos || !is_plain(name.substr(0, slash), kLongestPart, "-.") ||
      !is_plain(name.substr(slash + 1), kLongestPart, "-.")) {
    return std::nullopt;
  }
  if (at == std::string_view::npos) return HubName{.name = std::string(name)};
  const std::string_view revision = text.substr(at + 1);
  if (!is_plain(revision, kLongestRevision, "-./")) return std::nullopt;
  return HubName{.name = std::string(name), .revision = std::string(revision)};
}

std::string HubName::revision_segment() const {
  if (revision.empty()) return "main";
  std::string segment;
  for (const char c : revision) segment += c == '/' ? std::string("%2F") : std::string(1, c);
  return segment;
}

std::string revision_in_segment(std::string segment) {
  for (std::size_t at = 0; (at = segment.find("%2F", at)) != std::string::npos;) segment.replace(at, 3, 1, '/');
  return segment;
}

bool is_hex(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool is_commit(std::string_view text) { return text.size() == 40 && is_hex(text); }

}  // namespace voxmill
