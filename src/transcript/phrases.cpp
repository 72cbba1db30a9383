#include "transcript/phrases.h"

#include <algorithm>

namespace voxmill {

Phrases::Prefix Phrases::Prefix::then(char byte) const {
  const auto next_byte = [this](const Entry& entry) {
    return entry.key.size() > size_ ? static_cast<unsigned char>(entry.key[size_]) : -1;
  };
  const int wanted = static_cast<unsigned char>(byte);
  const auto first = std::ranges::lower_bound(entries_, wanted, {}, next_byte);
  return Prefix({first, std::ranges::upper_bound(first, entries_.end(), wanted, {}, next_byte)}, size_ + 1);
}

Phrases::Phrases(std::vector<Entry> entries, std::uint64_t digest) : entries_(std::move(entries)), digest_(digest) {
  std::ranges::stable_sort(entries_, {}, &Entry::key);
}

char key_byte(char byte) {
  constexpr std::string_view kPunctuation = "!\"'(),-./:;?[]{}";
  if (byte >= 'A' && byte <= 'Z') return static_cast<char>(byte - 'A' + 'a');
  return static_cast<unsigned char>(byte) <= ' ' || kPunctuation.find(byte) != std::string_view::npos ? ' ' : byte;
}

}  // namespace voxmill
