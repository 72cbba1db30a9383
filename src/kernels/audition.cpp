#include "kernels/audition.h"

#include <algorithm>
#include <chrono>
#include <random>
#include <vector>

#include "kernels/packing.h"

namespace voxmill::kernels {

bool passes_audition(const Kernels& newcomer, const Kernels& trusted) {
  // The rows end in part of a tile.
  constexpr int kRows = 120;
  constexpr int kDepth = 1024;
  constexpr int kOutputs = 2 * kBlockOutputs;
  constexpr int kRounds = 9;

  std::vector<float> values(std::size_t{kRows + kOutputs} * kDepth);
  std::ranges::generate(values,
                        [bits = std::minstd_rand()]() mutable { return static_cast<float>(bits() % 255) - 127; });
  const ConstMatrix all{values.data(), kRows + kOutputs, kDepth, kDepth};
  const PackedInt8 weights = pack_int8(trusted, all.row_range(kRows, kOutputs), false);
  std::vector<std::int8_t> bytes(kRows * QuantizedRows::stride_for(kDepth));
  const QuantizedRows rows{bytes.data(), kRows, kDepth};
  trusted.quantize(all.row_range(0, kRows), kActivationLimits, rows, std::vector<float>(kDepth).data());

  using Clock = std::chrono::steady_clock;
  struct Entrant {
    const Kernels& kernels;
    std::vector<float> output = std::vector<float>(std::size_t{kRows} * kOutputs);
    Clock::duration best = Clock::duration::max();
  };
  Entrant entrants[] = {{newcomer}, {trusted}};
  for (int round = 0; round < kRounds; ++round) {
    for (Entrant& entrant : entrants) {
      const Clock::time_point start = Clock::now();
      entrant.kernels.linear_int8(rows, weights.view(), {}, {entrant.output.data(), kRows, kOutputs, kOutputs},
                                  {0, block_count(kOutputs)}, {});
      entrant.best = std::min(entrant.best, Clock::now() - start);
    }
    if (entrants[0].output != entrants[1].output) return false;
  }
  return entrants[0].best < entrants[1].best;
}

}  // namespace voxmill::kernels
