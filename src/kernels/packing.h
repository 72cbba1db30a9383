#pragma once

#include <cstdint>
#include <vector>

#include "kernels/kernels.h"

namespace voxmill::kernels {

struct PackedInt8 {
  std::vector<std::uint8_t> panels;
  std::vector<float> scales;

  Int8Weights view() const { return {panels.data(), scales.data()}; }
};

// Puts one row, quantised within kWeightLimits, at an output's place in an int8 matrix.
void place_int8_row(QuantizedRows row, std::size_t place, std::uint8_t* panels, float* scales);

// Both take a row for each output, and give the forms of layout.h.
std::vector<float> pack_floats(ConstMatrix weights, bool paired);
PackedInt8 pack_int8(const Kernels& kernels, ConstMatrix weights, bool paired);

}  // namespace voxmill::kernels
