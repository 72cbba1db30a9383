#pragma once

#include <span>
#include <string>
#include <vector>

#include "backends/device.h"
#include "graph/program.h"

namespace voxmill {

// The least work that some runs of nodes need, whatever their kernels do.
struct Demand {
  double operations = 0;
  double weight_bytes = 0;  // of weights and caches, which as a rule come from main memory
  double value_bytes = 0;   // of operands and results, which as a rule are in the CPU's caches
  double rows = 0;

  Demand& operator+=(const Demand& other);
};

// Follows what an executor is told, to count what its nodes need.
class DemandCounter {
 public:
  DemandCounter(const Program& program, const Device& device, Precision precision);

  void set_lengths(Space space, std::span<const int> lengths);
  void note_indices(Value input, std::span<const int> indices);

  Demand demand_of(const Node& node) const;

  // Whether its arithmetic is in int8, or on tensor cores.
  bool is_in_int16(const Node& node) const;
  bool is_quantized(const Node& node) const { return formats_.quantized.contains(&node); }

  // Such as "layer_norm", "linear_int8" or "linear_bfloat16".
  std::string kernel_name(const Node& node) const;

 private:
  struct Extent {
    double rows = 0;
    double pairs = 0;  // of rows in the same sequence
  };

  Extent extent_of(Value value) const { return extents_[program_[value].space.id]; }
  int number_size(Value value) const { return formats_.bytes[value.tensor]; }
  double bytes_of(Value value) const;
  Demand cached(const op::CacheView& view, double columns) const;

  const Program& program_;
  Precision precision_;
  NumberFormats formats_;
  std::vector<Extent> extents_;  // by space
  std::vector<double> listed_;   // by tensor: its indices that are not -1
};

}  // namespace voxmill
