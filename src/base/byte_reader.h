#pragma once

#include <array>
#include <bit>
#include <string_view>

#include "base/error.h"

namespace voxmill {

// Takes little-endian numbers and runs of bytes from the front of part of a model's file.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : left_(bytes) {}

  std::string_view left() const { return left_; }

  std::string_view take(std::size_t count) {
    if (count > left_.size()) throw Error(ErrorCode::bad_model, "a record is cut short");
    const std::string_view taken = left_.substr(0, count);
    left_.remove_prefix(count);
    return taken;
  }

  template <typename Number>
  Number take() {
    std::array<char, sizeof(Number)> bytes{};
    take(bytes.size()).copy(bytes.data(), bytes.size());
    return std::bit_cast<Number>(bytes);
  }

 private:
  std::string_view left_;
};

}  // namespace voxmill
