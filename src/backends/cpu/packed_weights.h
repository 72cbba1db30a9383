#pragma once

// A program's weights as the CPU kernels want them, in a safetensors file. The file is the same on every CPU.

#include <cstdint>
#include <vector>

#include "backends/device.h"
#include "backends/weight_file.h"
#include "kernels/kernels.h"

namespace voxmill {

void write_packed_weights(const Program& program, Precision precision, const Metadata& metadata, AtomicFile& file,
                          const StepObserver& observer);

class PackedWeights {
 public:
  // Maps the file. Throws bad_model unless it has each weight at the right size.
  PackedWeights(const Program& program, Precision precision, const Safetensors& file);

  // Packs them in memory, which suits only a small network.
  explicit PackedWeights(const Program& program, Precision precision = Precision::float32);

  // Whether the file has the right checksum.
  bool is_intact() const { return is_intact_; }

  // By tensor. For an int8 matrix, its scales.
  const std::vector<const float*>& floats() const { return floats_; }

  // The panels are null unless the weight is an int8 matrix.
  kernels::Int8Weights int8(Value weight) const { return {bytes_[weight.tensor], floats_[weight.tensor]}; }

  // At int8, a narrowable table is bfloat16.
  const std::uint16_t* bfloat16s(Value table) const {
    return reinterpret_cast<const std::uint16_t*>(floats_[table.tensor]);
  }

  Precision precision() const { return precision_; }

 private:
  Precision precision_;
  Mapping mapping_;
  std::vector<const float*> floats_;
  std::vector<const std::uint8_t*> bytes_;
  bool is_intact_ = false;
};

}  // namespace voxmill
