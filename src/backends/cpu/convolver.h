#pragma once

#include <cstdint>
#include <vector>

#include "backends/host/host_memory.h"
#include "kernels/kernels.h"

namespace voxmill {

// Runs one op::Conv2d, a time step at a time.
class Convolver {
 public:
  // The weights are so few that they are stored as packed floats, and rounded here if `is_quantized`.
  Convolver(const kernels::Kernels& kernels, const Program& program, const op::Conv2d& op, const float* panels,
            bool is_quantized);

  static std::size_t scratch_floats(const op::Conv2d& op);

  // Writes the rows from `first` to `end` of a sequence.
  void run(const HostMemory& memory, int sequence, int first, int end, Value result, float* scratch) const;

 private:
  struct Operands {
    ConstMatrix input, residual;
    const float* bias;
    Matrix output;
  };

  Matrix pixels_of(Matrix image, int time) const { return {image[time], image.columns / outputs_, outputs_, outputs_}; }
  void run_float(const Operands& operands, int first, int end, float* scratch) const;
  void run_int8(const Operands& operands, int first, int end, std::uint8_t* scratch) const;

  const kernels::Kernels& kernels_;
  const op::Conv2d& op_;
  const float* panels_;
  int channels_;
  int outputs_;
  std::vector<std::int8_t> weights_;  // empty in float32
  std::vector<float> scales_;
};

}  // namespace voxmill
