#pragma once

namespace voxmill {

// None of these changes a transcript. Zero picks a value for this machine.
struct EngineOptions {
  static constexpr int kMaxReplicas = 1024;
  static constexpr int kMaxThreads = 256;
  static constexpr int kMaxBatchSize = 1024;

  int replicas = 0;
  int threads = 0;     // in each replica
  int batch_size = 0;  // the most chunks searched together
};

}  // namespace voxmill
