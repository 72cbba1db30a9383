#include "backends/cpu/int8_attention.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <utility>

#include "kernels/packing.h"

namespace voxmill {
namespace {

using kernels::padded_depth;
using kernels::QuantizedRows;

constexpr int kLineFloats = 16;

// Whole tiles on every instruction set, and enough rows to turn a cache line of each value.
constexpr int kSlabRows = 18;

// Where each buffer starts in the scratch, in floats. Each is whole cache lines.
struct Layout {
  Layout(int length, int head_size) : keys(padded_depth(length)), channels(padded_depth(head_size)) {}

  std::size_t take(std::size_t floats) { return std::exchange(end, end + floats); }

  int keys;
  int channels;
  int widest = std::max(keys, channels);
  int score_stride = keys + kLineFloats;  // the extra line keeps the rows out of each other's cache sets
  std::size_t end = 0;
  std::size_t key_panels = take(std::size_t{1} * keys * channels / 4);
  std::size_t value_panels = take(std::size_t{1} * keys * channels / 4);
  std::size_t key_scales = take(keys);
  std::size_t value_scales = take(channels);
  std::size_t mean = take(channels);
  std::size_t row = take(channels);
  std::size_t rotated = take(widest);
  std::size_t quantized = take(kSlabRows * QuantizedRows::stride_for(widest) / 4);
  std::size_t scores = take(std::size_t{kSlabRows} * score_stride);
};

class Int8Head {
 public:
  Int8Head(const kernels::Kernels& kernels, const AttentionHead& head, float* scratch)
      : kernels_(kernels), length_(head.keys.rows), size_(head.keys.columns), at_(length_, size_), scratch_(scratch) {
    pack_keys(head.keys);
    pack_values(head.values);
  }

  void attend(ConstMatrix queries, Matrix output) const {
    const Matrix scores = slab(queries.rows);
    kernels_.linear_int8(quantize(queries, kernels::kActivationLimits), {bytes(at_.key_panels), floats(at_.key_scales)},
                         {.scale = 1 / std::sqrt(static_cast<float>(size_))}, scores.column_range(0, length_),
                         {0, kernels::block_count(length_)}, {});
    float totals[kSlabRows];
    for (int row = 0; row < scores.rows; ++row) {
      totals[row] = kernels_.softmax_numerators(scores[row], length_);
      std::fill(scores[row] + length_, scores[row] + scores.columns, 0.0F);
    }
    const QuantizedRows weights = quantize(scores, kernels::kActivationLimits);
    for (int row = 0; row < scores.rows; ++row) {
      float scale = 0;
      std::memcpy(&scale, weights.scale(row), sizeof scale);
      scale /= totals[row];
      std::memcpy(weights.scale(row), &scale, sizeof scale);
    }
    kernels_.linear_int8(weights, {bytes(at_.value_panels), floats(at_.value_scales)}, {.bias = floats(at_.mean)},
                         output, {0, kernels::block_count(size_)}, {});
  }

 private:
  float* floats(std::size_t offset) const { return scratch_ + offset; }
  std::uint8_t* bytes(std::size_t offset) const { return reinterpret_cast<std::uint8_t*>(floats(offset)); }
  Matrix slab(int rows) const { return {floats(at_.scores), rows, at_.keys, at_.score_stride}; }

  QuantizedRows quantize(ConstMatrix rows, const kernels::RoundingLimits& limits) const {
    const QuantizedRows quantized{reinterpret_cast<std::int8_t*>(floats(at_.quantized)), rows.rows,
                                  padded_depth(rows.columns)};
    kernels_.quantize(rows, limits, quantized, floats(at_.rotated));
    return quantized;
  }

  const float* mean_of(ConstMatrix rows) const {
    float* mean = floats(at_.mean);
    std::fill_n(mean, size_, 0.0F);
    for (int row = 0; row < length_; ++row) std::transform(mean, mean + size_, rows[row], mean, std::plus());
    for (int c = 0; c < size_; ++c) mean[c] /= static_cast<float>(length_);
    return mean;
  }

  // What all keys share changes no softmax, and would only use up their precision.
  void pack_keys(ConstMatrix keys) const {
    const float* mean = mean_of(keys);
    const Matrix centred{floats(at_.row), 1, size_, size_};
    for (int key = 0; key < length_; ++key) {
      std::transform(keys[key], keys[key] + size_, mean, centred.data, std::minus());
      kernels::place_int8_row(quantize(centred, kernels::kWeightLimits), key, bytes(at_.key_panels),
                              floats(at_.key_scales));
    }
  }

  // The weights sum to one, so the values' mean comes back as a bias.
  void pack_values(ConstMatrix values) const {
    const float* mean = mean_of(values);
    for (int first = 0; first < size_; first += kLineFloats) {
      const Matrix turned = slab(std::min(kLineFloats, size_ - first));
      for (int key = 0; key < turned.columns; ++key) {
        for (int c = 0; c < turned.rows; ++c)
          turned[c][key] = key < length_ ? values[key][first + c] - mean[first + c] : 0;
      }
      const QuantizedRows quantized = quantize(turned, kernels::kWeightLimits);
      for (int c = 0; c < turned.rows; ++c) {
        kernels::place_int8_row(quantized.row_range(c, 1), first + c, bytes(at_.value_panels),
                                floats(at_.value_scales));
      }
    }
  }

  const kernels::Kernels& kernels_;
  int length_;
  int size_;
  Layout at_;
  float* scratch_;
};

}  // namespace

std::size_t int8_attention_scratch_floats(int length, int head_size) { return Layout(length, head_size).end; }

void int8_attention(const kernels::Kernels& kernels, const AttentionHead& head, Matrix output, float* scratch) {
  if (head.keys.rows == 0) return;
  const Int8Head packed(kernels, head, scratch);
  for (int first = 0; first < output.rows; first += kSlabRows) {
    const int rows = std::min(kSlabRows, output.rows - first);
    packed.attend(head.queries.row_range(first, rows), output.row_range(first, rows));
  }
}

}  // namespace voxmill
