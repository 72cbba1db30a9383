#pragma once

#include <cstdint>
#include <string_view>

namespace voxmill {

// Fletcher's two sums over 64-bit words. It guards against damage, not forgery, and keeps up with memory, so that a
// whole model can be checked at every start.
class Checksum {
 public:
  // Each size must be a multiple of 8. The first gives what add() would, on several cores.
  static Checksum of(std::string_view bytes);
  void add(std::string_view bytes);

  std::string_view bytes() const { return {reinterpret_cast<const char*>(&sums_), sizeof sums_}; }

 private:
  struct Sums {
    std::uint64_t sum = 1;  // so that zeros do not pass for their own checksum
    std::uint64_t sum_of_sums = 0;
  } sums_;
};

}  // namespace voxmill
