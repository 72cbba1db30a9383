#include "lab/profile/peaks.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/cores.h"
#include "lab/profile/node_demand.h"
#include "lab/random_program.h"
#include "lab/uncached.h"

namespace voxmill {
namespace {

// At the most, a value has 128 MiB, which overflows a GPU's cache.
constexpr int kLeastProbeColumns = 64;
constexpr int kMostProbeColumns = 4096;
constexpr int kProbeRuns = 4;

// A device that needs this long for one run is fully busy already.
constexpr double kLongProbeSeconds = 0.05;

// Its ends are thin, so that little is copied, and the nodes between them have the formats that a model's have.
void build_probe(RandomProgram& probe, int rows, int columns) {
  constexpr int kThin = 8;
  Builder& g = probe.g;
  const auto product = [&](Value input, int outputs, bool keep_float = false) {
    return g.linear(input, probe.layer(outputs, input.columns, outputs), {.keep_float = keep_float});
  };
  const Value narrow = product(product(probe.input(probe.space_of({rows}), kThin), columns), columns);
  const Value wide = product(product(product(narrow, kThin), columns), columns, true);
  const Value sum = g.add_relu("sum", wide, g.layer_norm(wide, probe.layer(1, columns, columns), 1e-5F));
  g.output(product(sum, kThin, true));
}

struct Probed {
  Peaks peaks;
  double seconds = std::numeric_limits<double>::infinity();  // of the quickest run
};

Probed run_probe(const Device& device, int columns, Precision precision) {
  const std::array rows{2 * columns};
  RandomProgram probe;
  build_probe(probe, rows[0], columns);
  DemandCounter counter(probe.program, device, precision);
  counter.set_lengths({0}, rows);
  const std::unique_ptr<Backend> backend = make_uncached_backend(probe.program, precision, device);
  ThreadTeam team(1);
  const std::unique_ptr<Executor> executor = backend->make_executor(team, {});

  Probed probed;
  Peaks& peaks = probed.peaks;
  for (int run = 0; run < kProbeRuns; ++run) {
    probe.feed(*executor);
    const double start = wall_seconds();
    const std::vector<double> seconds = executor->run_timed({0});
    probed.seconds = std::min(probed.seconds, wall_seconds() - start);
    for (std::size_t index = 0; index < seconds.size(); ++index) {
      if (seconds[index] <= 0) continue;
      const Node& node = probe.program.graphs[0].nodes[index];
      const Demand demand = counter.demand_of(node);
      double& arithmetic = counter.is_quantized(node) ? peaks.narrow_operations : peaks.float_operations;
      arithmetic = std::max(arithmetic, demand.operations / seconds[index]);
      peaks.memory_bytes = std::max(peaks.memory_bytes, (demand.weight_bytes + demand.value_bytes) / seconds[index]);
    }
  }
  return probed;
}

}  // namespace

Peaks measure_gpu_peaks(const Device& device, Precision precision) {
  Peaks peaks;
  for (int columns = kLeastProbeColumns; columns <= kMostProbeColumns; columns *= 2) {
    try {
      const Probed probed = run_probe(device, columns, precision);
      // Only the largest size counts: a smaller one may show the speed of the cache.
      peaks = probed.peaks;
      if (probed.seconds > kLongProbeSeconds) break;
    } catch (const Error& error) {
      // Short of memory, it makes do with the size before.
      if (error.code() != ErrorCode::no_device || columns == kLeastProbeColumns) throw;
      break;
    }
  }
  peaks.cache_bytes = peaks.memory_bytes;
  return peaks;
}

}  // namespace voxmill
