#pragma once

#include <array>
#include <utility>

#include <cstdint>
#include <string>
#include <vector>
#include "base/kernel_variant.h"
#include "graph/program.h"

namespace voxmill {

struct LoadedModel;

// On the CPU, none of these changes a result. Zero picks a value for this machine.
struct EngineOptions {
  static constexpr int kMaxReplicas = 1024;
  static constexpr int kMaxThreads = 256;
  static constexpr int kMaxBatchSize = 1024;

  int replicas = 0;
  int threads = 0;     // in each replica
  int batch_size = 0;  // the most chunks searched together
  KernelVariant variant;

  bool operator==(const EngineOptions&) const = default;
};

// Under the names that they have in JSON.
std::array<std::pair<const char*, int>, 6> named_values(const EngineOptions& options);

// Leaves no zeros. Cores beyond `most_replicas` get threads. Throws `usage` if a count is out of its range.
EngineOptions with_defaults(EngineOptions options, int cores, int usual_batch_size, int device_replicas = 0,
                            int most_replicas = EngineOptions::kMaxReplicas);

// The same for that model on this machine.
EngineOptions with_defaults(const EngineOptions& options, const LoadedModel& model);

// How many replicas of a program on the CPU fit half of so many bytes, beside its weights. It is at least two.
int replicas_within(double bytes, const Program& program);

// A container with no quota may see every core of a large machine, and have little of its memory.
int most_default_replicas(const LoadedModel& model);

struct EngineLoad {
  int replicas = 0;
  int busy_replicas = 0;
  int batch_size = 0;
  int queued_chunks = 0;
  std::uint64_t batches = 0;  // these two count from the start
  std::uint64_t batched_chunks = 0;
  std::vector<std::string> retirements;  // why each replica that has stopped for good did so
};

}  // namespace voxmill
