#pragma once

// Python's pickle, protocol 2, as plain data. Nothing is imported or called: a call is kept as its two parts.

#include <cstdint>
#include <deque>
#include <span>
#include <string_view>
#include <vector>

namespace voxmill {

class Pickle {
 public:
  struct Item {
    enum class Kind { other, integer, text, global, tuple, dictionary, call, persistent };

    Kind kind = Kind::other;
    std::int64_t integer = 0;
    std::string_view text;           // a global's is its module, a line break and its name
    std::vector<const Item*> parts;  // a dictionary's keys and values in turn; a call's function and arguments
  };

  // The bytes must outlive it. Time and memory are linear in them. Throws bad_model, also if they name anything but
  // `globals`.
  Pickle(std::string_view bytes, std::span<const std::string_view> globals);
  Pickle(const Pickle&) = delete;
  Pickle& operator=(const Pickle&) = delete;

  const Item& root() const { return *root_; }

 private:
  std::deque<Item> items_;
  const Item* root_;
};

}  // namespace voxmill
