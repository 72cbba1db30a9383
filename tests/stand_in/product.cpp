#include "product.h"

#include <vector>

#include "vectors.h"

namespace stand_in {
namespace {

// Every output goes through the one loop in `dot_patch`, edges too, so its sum does not depend on m or n.
constexpr size_t kPatchRows = 4;
constexpr size_t kPatchColumns = 3;
constexpr size_t kPanelRows = 32;  // of A, widened at a time

void dot_patch(float (&out)[kPatchColumns][kPanelRows], size_t row, const float* a, const float* b, size_t depth) {
  EightFloats sums[kPatchColumns * kPatchRows] = {};
  for (size_t k = 0; k < depth; k += 8) {
#pragma GCC unroll 12
    for (size_t i = 0; i < kPatchColumns * kPatchRows; ++i) {
      sums[i] += *reinterpret_cast<const EightFloats*>(a + (row + i / kPatchColumns) * depth + k) *
                 *reinterpret_cast<const EightFloats*>(b + i % kPatchColumns * depth + k);
    }
  }
#pragma GCC unroll 12
  for (size_t i = 0; i < kPatchColumns * kPatchRows; ++i) {
    const EightFloats s = sums[i];
    out[i % kPatchColumns][row + i / kPatchColumns] = ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
  }
}

float activate(float x, Product::Activation activation) {
  if (activation == Product::kRelu) return x < 0 ? 0 : x;
  if (activation == Product::kGelu) return x / (1 + expf(-1.59576912F * (x + 0.044715F * x * x * x)));  // tanh's form
  return x;
}

void finish_column(const Product& p, const float* sums, size_t row, size_t rows, size_t column) {
  float c[kPanelRows] = {};
  float bias[kPanelRows] = {};
  if (p.c != nullptr) widen(c, p.c, column * p.c_stride + row, rows, p.output);
  if (p.bias != nullptr) widen(bias, p.bias, row, rows, p.output);
  for (size_t i = 0; i < rows; ++i) {
    const float value = activate(fmaf(p.alpha, sums[i], p.beta * c[i]) + bias[i], p.activation);
    const size_t at = column * p.d_stride + row + i;
    if (p.output == Element::kFloat) static_cast<float*>(p.d)[at] = value;
    if (p.output == Element::kHalf) static_cast<__half*>(p.d)[at] = __float2half(value);
    if (p.output == Element::kBfloat) static_cast<__nv_bfloat16*>(p.d)[at] = __float2bfloat16(value);
  }
}

// Skips to where no vector straddles two cache lines.
float* aligned_start(std::vector<float>& room) {
  return room.data() + (8 - reinterpret_cast<uintptr_t>(room.data()) / sizeof(float) % 8) % 8;
}

}  // namespace

void compute(const Product& product) {
  const Product& p = product;
  const size_t depth = (p.k + 7) / 8 * 8;
  std::vector<float> a_room(kPanelRows * depth + 8);
  std::vector<float> b_room((p.n + kPatchColumns) * depth + 8);
  float* a = aligned_start(a_room);
  float* b = aligned_start(b_room);
  vectorised([&] {
    for (size_t j = 0; j < p.n; ++j) widen(b + j * depth, p.b, j * p.b_stride, p.k, p.input);
    for (size_t row = 0; row < p.m; row += kPanelRows) {
      const size_t rows = min(kPanelRows, p.m - row);
      for (size_t i = 0; i < rows; ++i) widen(a + i * depth, p.a, (row + i) * p.a_stride, p.k, p.input);
      for (size_t column = 0; column < p.n; column += kPatchColumns) {
        float sums[kPatchColumns][kPanelRows] = {};
        for (size_t i = 0; i < rows; i += kPatchRows) dot_patch(sums, i, a, b + column * depth, depth);
        for (size_t j = 0; j < min(kPatchColumns, p.n - column); ++j) finish_column(p, sums[j], row, rows, column + j);
      }
    }
  });
}

}  // namespace stand_in
