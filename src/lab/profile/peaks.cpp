#include "lab/profile/peaks.h"

#include <algorithm>
#include <barrier>
#include <cstring>
#include <functional>
#include <thread>
#include <vector>

#include "base/cores.h"
#include "base/mapping.h"

namespace voxmill {
namespace {

constexpr int kRounds = 3;
constexpr double kRoundSeconds = 0.03;
constexpr int kTurns = 20000;

// Together they overflow any shared cache.
constexpr std::size_t kAllMemoryBytes = std::size_t{512} << 20;
constexpr std::size_t kLeastMemoryBytes = std::size_t{16} << 20;
constexpr std::size_t kCacheBytes = std::size_t{128} << 10;

// `work(core)` returns how much it did. It is timed by the thread's own clock, which other programs do not move.
double best_rate(int cores, const std::function<double(int)>& work) {
  std::vector<std::vector<double>> rates(cores, std::vector<double>(kRounds));
  std::barrier start(cores);
  std::vector<std::jthread> threads(cores);
  for (int core = 0; core < cores; ++core) {
    threads[core] = std::jthread([&, core] {
      for (double& rate : rates[core]) {
        start.arrive_and_wait();
        const double first = thread_seconds();
        while (thread_seconds() - first < kRoundSeconds) rate += work(core);
        rate /= thread_seconds() - first;
      }
    });
  }
  threads.clear();
  double best = 0;
  for (int round = 0; round < kRounds; ++round) {
    double total = 0;
    for (const std::vector<double>& own : rates) total += own[round];
    best = std::max(best, total / cores);
  }
  return best;
}

double reading_rate(const kernels::Kernels& kernels, int cores, std::size_t bytes, int passes) {
  std::vector<Mapping> buffers(cores);
  for (Mapping& buffer : buffers) {
    buffer = Mapping::of_zeros(bytes);
    // Untouched pages would all be the same one.
    std::memset(buffer.data(), 1, bytes);
  }
  return best_rate(cores, [&](int core) {
    for (int pass = 0; pass < passes; ++pass) kernels.read_memory(buffers[core].data(), bytes);
    return static_cast<double>(bytes) * passes;
  });
}

}  // namespace

Peaks measure_peaks(const kernels::Kernels& kernels, int cores) {
  return {.narrow_operations = best_rate(cores, [&](int) { return kernels.repeat_int8(kTurns); }),
          .float_operations = best_rate(cores, [&](int) { return kernels.repeat_float(kTurns); }),
          .memory_bytes = reading_rate(kernels, cores, round_up(kAllMemoryBytes / cores, kLeastMemoryBytes), 1),
          .cache_bytes = reading_rate(kernels, cores, kCacheBytes, 256)};
}

Peaks highest_of(const Peaks& a, const Peaks& b) {
  return {std::max(a.narrow_operations, b.narrow_operations), std::max(a.float_operations, b.float_operations),
          std::max(a.memory_bytes, b.memory_bytes), std::max(a.cache_bytes, b.cache_bytes)};
}

}  // namespace voxmill
