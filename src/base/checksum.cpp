#include "base/checksum.h"

#include <algorithm>
#include <cstring>
#include <future>
#include <vector>

#include "base/cores.h"
#include "base/matrix.h"

namespace voxmill {

void Checksum::add(std::string_view bytes) {
  auto [sum, sum_of_sums] = sums_;
  for (std::size_t at = 0; at + sizeof sum <= bytes.size(); at += sizeof sum) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + at, sizeof word);
    sum += word;
    sum_of_sums += sum;
  }
  sums_ = {sum, sum_of_sums};
}

Checksum Checksum::of(std::string_view bytes) {
  constexpr std::size_t kLeastPartBytes = std::size_t{16} << 20;
  constexpr std::size_t kMostThreads = 8;
  const std::size_t threads = std::min<std::size_t>(usable_cores(), kMostThreads);
  const std::size_t part_bytes =
      round_up(std::max(kLeastPartBytes, divide_up(bytes.size(), threads)), sizeof(std::uint64_t));
  const auto part_at = [&](std::size_t first) { return bytes.substr(first, part_bytes); };
  std::vector<std::future<Sums>> later_parts;
  for (std::size_t first = part_bytes; first < bytes.size(); first += part_bytes) {
    later_parts.push_back(std::async([part = part_at(first)] {
      Checksum own;
      own.sums_.sum = 0;
      own.add(part);
      return own.sums_;
    }));
  }
  Checksum whole;
  whole.add(part_at(0));
  for (std::size_t first = part_bytes; std::future<Sums> & later : later_parts) {
    // The sum so far would have been added once for each of the part's words.
    const Sums part = later.get();
    whole.sums_.sum_of_sums += part.sum_of_sums + whole.sums_.sum * (part_at(first).size() / sizeof part.sum);
    whole.sums_.sum += part.sum;
    first += part_bytes;
  }
  return whole;
}

}  // namespace voxmill
