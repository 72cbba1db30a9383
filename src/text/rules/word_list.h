#pragma once

#include <algorithm>
#include <string_view>
#include <unordered_set>

namespace voxmill {

// A set of words, written as one literal with spaces between them.
class WordList {
 public:
  explicit WordList(std::string_view literal) {
    while (!literal.empty()) {
      const std::size_t size = std::min(literal.find(' '), literal.size());
      words_.insert(literal.substr(0, size));
      literal.remove_prefix(std::min(size + 1, literal.size()));
    }
  }

  bool has(std::string_view word) const { return words_.contains(word); }

 private:
  std::unordered_set<std::string_view> words_;
};

}  // namespace voxmill
