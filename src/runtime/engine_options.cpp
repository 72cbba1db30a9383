#include "runtime/engine_options.h"

#include <algorithm>

#include "base/cores.h"
#include "base/error.h"
#include "base/matrix.h"
#include "compiler/compiled_model.h"

namespace voxmill {
namespace {

void check_range(const char* name, int value, int most) {
  if (value < 0 || value > most) throw Error(ErrorCode::usage, "{} is {}, but must be from 1 to {}", name, value, most);
}

}  // namespace

std::array<std::pair<const char*, int>, 6> named_values(const EngineOptions& options) {
  return {{{"replicas", options.replicas},
           {"threads", options.threads},
           {"batch_size", options.batch_size},
           {"tile_rows", options.variant.tile_rows},
           {"slab_rows", options.variant.slab_rows},
           {"prefetch_blocks", options.variant.prefetch_blocks}}};
}

int replicas_within(double bytes, const Program& program) {
  // State is sized for the largest batch, and the usual one touches little of it. The rest is its queued tasks.
  constexpr double kBesideArena = 16e6;
  double weights = 0;
  double each = static_cast<double>(plan_memory(program).arena_bytes) + kBesideArena;
  for (const Tensor& tensor : program.tensors) {
    const double numbers = static_cast<double>(tensor.rows) * tensor.columns;
    if (tensor.is_weight()) weights += numbers;
    if (tensor.kind == TensorKind::cache) each += numbers / 2;
  }
  return static_cast<int>(std::clamp((bytes - weights) / 2 / each, 2.0, double{EngineOptions::kMaxReplicas}));
}

EngineOptions with_defaults(EngineOptions options, int cores, int usual_batch_size, int device_replicas,
                            int most_replicas) {
  check_range("the number of replicas", options.replicas, EngineOptions::kMaxReplicas);
  check_range("the number of threads", options.threads, EngineOptions::kMaxThreads);
  check_range("the batch size", options.batch_size, EngineOptions::kMaxBatchSize);
  if (device_replicas > 0) {
    if (options.replicas == 0) options.replicas = device_replicas;
    options.threads = 1;
  }
  if (options.replicas == 0) options.replicas = std::clamp(cores / std::max(1, options.threads), 1, most_replicas);
  if (options.threads == 0) options.threads = divide_up(cores, options.replicas);
  if (options.batch_size == 0) options.batch_size = usual_batch_size;
  return options;
}

int most_default_replicas(const LoadedModel& model) {
  const std::optional<double> memory = model.gpus.empty() ? cgroup_memory("/") : std::nullopt;
  return memory ? replicas_within(*memory, model.network->program()) : EngineOptions::kMaxReplicas;
}

EngineOptions with_defaults(const EngineOptions& options, const LoadedModel& model) {
  return with_defaults(options, usable_cores(), model.network->limits().usual_chunks, model.usual_replicas(),
                       most_default_replicas(model));
}

}  // namespace voxmill
