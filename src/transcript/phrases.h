#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace voxmill {

// A user's list of key terms or of replacements, in which a text is looked up byte by byte.
class Phrases {
 public:
  struct Entry {
    std::string key;    // each byte is its own key_byte()
    std::string text;   // what to write for it
    std::string marks;  // the phrase's punctuation
  };

  // The entries whose keys begin with the bytes read so far.
  class Prefix {
   public:
    explicit Prefix(std::span<const Entry> entries, std::size_t size = 0) : entries_(entries), size_(size) {}

    explicit operator bool() const { return !entries_.empty(); }
    Prefix then(char byte) const;

    // The entry whose key is just those bytes, or null.
    const Entry* whole() const { return *this && entries_[0].key.size() == size_ ? entries_.data() : nullptr; }

   private:
    std::span<const Entry> entries_;
    std::size_t size_;
  };

  // Of entries with one key, the first counts.
  Phrases(std::vector<Entry> entries, std::uint64_t digest);

  Prefix start() const { return Prefix(entries_); }

  // Of the list as the user gave it.
  std::uint64_t digest() const { return digest_; }

 private:
  std::vector<Entry> entries_;
  std::uint64_t digest_;
};

// Several lists that count as one, so that a request can add a few terms to a long list without copying it.
using PhraseLists = std::vector<std::shared_ptr<const Phrases>>;

// ASCII's capitals become small, and its spaces and punctuation a space. Signs, as in AT&T or C++, count as letters.
char key_byte(char byte);

}  // namespace voxmill
