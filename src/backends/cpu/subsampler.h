#pragma once

#include <cstddef>

#include "backends/host/host_memory.h"
#include "kernels/kernels.h"

namespace voxmill {

// Runs op::Subsample on one sequence, a time step at a time. Each layer keeps only the three steps that the next one
// reads, so the wide early layers never leave the cache.
class Subsampler {
 public:
  static std::size_t scratch_floats(const op::Subsample& op);

  // With `int16`, the pointwise products use it.
  Subsampler(const kernels::Kernels& kernels, const kernels::Int16Kernels* int16, const HostMemory& memory,
             const op::Subsample& op, int sequence, float* scratch);

  // Quickest when `time` counts up.
  void write_step(int time, float* output);

 private:
  static constexpr int kMaxLayers = 8;

  // Layer 0 is the input.
  struct Layer {
    int length = 0;
    int bins = 0;
    int channels = 0;
    float* ring = nullptr;  // three steps, each with a zero bin at both ends
    int held[3] = {-1, -1, -1};
  };

  const float* step(int layer, int time);
  void compute(int layer, int time, float* output);

  const kernels::Kernels& kernels_;
  const kernels::Int16Kernels* int16_;
  const HostMemory& memory_;
  const op::Subsample& op_;
  ConstMatrix input_;
  int last_layer_;
  Layer layers_[kMaxLayers];
  float* zeros_;
  float* before_pointwise_;
  float* narrow_;  // each stage's weights in int16, and then room for their rows
};

}  // namespace voxmill
