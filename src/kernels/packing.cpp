#include "kernels/packing.h"

#include <cstring>

namespace voxmill::kernels {
namespace {

std::size_t padded_outputs(ConstMatrix weights) { return round_up(weights.rows, kBlockOutputs); }

std::size_t place_of(int row, int rows, bool paired) {
  if (!paired) return row;
  constexpr int kHalf = kBlockOutputs / 2;
  const int output = row % (rows / 2);
  return output / kHalf * kBlockOutputs + output % kHalf + (row < rows / 2 ? 0 : kHalf);
}

}  // namespace

std::vector<float> pack_floats(ConstMatrix weights, bool paired) {
  const std::size_t depth = weights.columns;
  std::vector<float> panels(padded_outputs(weights) * depth);
  for (int row = 0; row < weights.rows; ++row) {
    const std::size_t place = place_of(row, weights.rows, paired);
    float* lane = panels.data() + place / kPanelOutputs * kPanelOutputs * depth + place % kPanelOutputs;
    for (std::size_t k = 0; k < depth; ++k) lane[k * kPanelOutputs] = weights[row][k];
  }
  return panels;
}

void place_int8_row(QuantizedRows row, std::size_t place, std::uint8_t* panels, float* scales) {
  const std::size_t depth = row.depth;
  std::uint8_t* lane = panels + place / kPanelOutputs * kPanelOutputs * depth + place % kPanelOutputs * 4;
  for (std::size_t k = 0; k < depth; k += 4) {
    std::uint32_t word = 0;
    std::memcpy(&word, row.data + k, sizeof word);
    word ^= 0x80808080U;
    std::memcpy(lane + k * kPanelOutputs, &word, sizeof word);
  }
  std::memcpy(&scales[place], row.scale(0), sizeof(float));
  // Neither side's rotation is normalised.
  scales[place] /= static_cast<float>(rotation_size(row.depth));
}

PackedInt8 pack_int8(const Kernels& kernels, ConstMatrix weights, bool paired) {
  const std::size_t depth = padded_depth(weights.columns);
  PackedInt8 packed{std::vector<std::uint8_t>(padded_outputs(weights) * depth, 0x80),
                    std::vector<float>(padded_outputs(weights))};
  std::vector<float> scratch(depth);
  std::vector<std::int8_t> bytes(QuantizedRows::stride_for(weights.columns));
  const QuantizedRows quantized{bytes.data(), 1, static_cast<int>(depth)};

  for (int row = 0; row < weights.rows; ++row) {
    kernels.quantize(weights.row_range(row, 1), kWeightLimits, quantized, scratch.data());
    place_int8_row(quantized, place_of(row, weights.rows, paired), packed.panels.data(), packed.scales.data());
  }
  return packed;
}

}  // namespace voxmill::kernels
