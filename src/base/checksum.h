#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace voxmill {

// Fletcher's two sums over 64-bit words. It guards against damage, not forgery, and keeps up with memory, so that a
// whole model can be checked at every start.
class Checksum {
 public:
  // The size must be a multiple of 8.
  void add(std::string_view bytes) {
    auto [sum, sum_of_sums] = sums_;
    for (std::size_t at = 0; at + sizeof sum <= bytes.size(); at += sizeof sum) {
      std::uint64_t word = 0;
      std::memcpy(&word, bytes.data() + at, sizeof word);
      sum += word;
      sum_of_sums += sum;
    }
    sums_ = {sum, sum_of_sums};
  }

  std::string_view bytes() const { return {reinterpret_cast<const char*>(&sums_), sizeof sums_}; }

 private:
  struct {
    std::uint64_t sum = 1;  // so that zeros do not pass for their own checksum
    std::uint64_t sum_of_sums = 0;
  } sums_;
};

}  // namespace voxmill
