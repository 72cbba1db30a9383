#pragma once

// How packed weights and quantised rows lie in memory. Compiled models hold weights in this form, so a change here
// needs a new format version.
//
// A matrix has a row for each output and is `depth` wide. Outputs are padded to blocks of 64, each four panels of 16.
//   float: [panel][depth][16]
//   int8:  [panel][depth / 4][16][4], each byte a value plus 128, and a float scale for each output
//   int16: [panel][depth / 2 + 1][16][2], where the last row is a float scale for each output. It is never stored
// A paired matrix has 32 outputs and then their 32 partners in each block.

#include <cstddef>
#include <cstdint>

#include "base/matrix.h"

namespace voxmill::kernels {

inline constexpr int kPanelOutputs = 16;
inline constexpr int kBlockOutputs = 64;

// Rows are quantised 64 values at a time. Word j of those 64 bytes holds values j, 16 + j, 32 + j and 48 + j.
inline constexpr int kDepthUnit = 64;
inline constexpr int kMaxRotation = 1024;

// The low halves of eight words in a row make one group of 16 values, and their high halves another.
inline constexpr int kGroupWords = 8;

// Bounds on a rotated row before it is rounded. Rounding adds at most 1 to a pair and 2 to a group's norm, so by
// Cauchy-Schwarz a group's products sum to at most 204 * 160, and a pair's to 255 * 128. Both fit 16 bits, which lets
// CPUs without a dot-product instruction add eight results before they widen them, and still be exact.
struct RoundingLimits {
  float value;
  float pair;  // the magnitudes in half a word, added
  float group_norm;
};
inline constexpr RoundingLimits kWeightLimits{127, 254, 202};
inline constexpr RoundingLimits kActivationLimits{127, 127, 158};

[[gnu::always_inline]] constexpr int padded_depth(int depth) { return round_up(depth, kDepthUnit); }

// The size of the Hadamard matrix: the largest power of two that divides the padded depth.
[[gnu::always_inline]] constexpr int rotation_size(int depth) {
  const int size = padded_depth(depth) & -padded_depth(depth);
  return size < kMaxRotation ? size : kMaxRotation;
}

[[gnu::always_inline]] constexpr std::ptrdiff_t int16_panel_floats(int outputs, int depth) {
  return std::ptrdiff_t{round_up(outputs, kPanelOutputs)} * (divide_up(depth, 2) + 1);
}

[[gnu::always_inline]] constexpr int block_count(int matrix_rows) { return divide_up(matrix_rows, kBlockOutputs); }

// Each row is its values, an offset for each eight words (which undoes the weights' 128) and its scale.
struct QuantizedRows {
  std::int8_t* data = nullptr;
  int rows = 0;
  int depth = 0;  // padded

  [[gnu::always_inline]] static constexpr std::ptrdiff_t stride_for(int depth) {
    return round_up(padded_depth(depth) + padded_depth(depth) / kGroupWords + 4, 64);
  }
  [[gnu::always_inline]] std::ptrdiff_t stride() const { return stride_for(depth); }
  [[gnu::always_inline]] std::int8_t* values(int row) const { return data + row * stride(); }
  [[gnu::always_inline]] std::int8_t* offsets(int row) const { return values(row) + depth; }
  [[gnu::always_inline]] std::int8_t* scale(int row) const { return offsets(row) + depth / kGroupWords; }
  [[gnu::always_inline]] QuantizedRows row_range(int first, int count) const { return {values(first), count, depth}; }
};

// A cache is cut into planes of 64 channels, so that a head's rows lie end to end. A narrow row is bfloat16: its word j
// holds channel j in the low half and channel 32 + j in the high.
inline constexpr int kPlaneChannels = 64;

// The rows of a plane that one query sees.
struct PlaneRows {
  const std::byte* plane = nullptr;
  bool is_quantized = false;
  const void* starts = nullptr;  // an int for each run: its first row
  int runs = 0;
  int run = 0;  // rows in each
};

struct Int8Weights {
  const std::uint8_t* panels = nullptr;
  const float* scales = nullptr;
};

}  // namespace voxmill::kernels
