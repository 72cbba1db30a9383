#pragma once

// How kernels read and write a View: four columns at a time, as floats.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstddef>

#include "backends/cuda/kernels/kernels.h"

#define VOXMILL_DEVICE __device__ __forceinline__

namespace voxmill::cuda {

struct alignas(16) Quad {
  float at[4];
};

struct alignas(8) NarrowQuad {
  unsigned pairs[2];  // each in one register, with the earlier number in its low half
};

__host__ VOXMILL_DEVICE int quads_in(int columns) { return (columns + 3) / 4; }

template <typename Make>
VOXMILL_DEVICE Quad quad_of(const Make& make) {
  return {{make(0), make(1), make(2), make(3)}};
}

VOXMILL_DEVICE Quad operator+(const Quad& a, const Quad& b) {
  return quad_of([&](int i) { return a.at[i] + b.at[i]; });
}

VOXMILL_DEVICE Quad operator*(const Quad& a, const Quad& b) {
  return quad_of([&](int i) { return a.at[i] * b.at[i]; });
}

VOXMILL_DEVICE Quad operator*(const Quad& a, float factor) {
  return quad_of([&](int i) { return a.at[i] * factor; });
}

VOXMILL_DEVICE float sum_of(const Quad& quad) { return (quad.at[0] + quad.at[1]) + (quad.at[2] + quad.at[3]); }

VOXMILL_DEVICE Quad relu(const Quad& quad) {
  // Unlike fmaxf, this keeps a NaN, by which a damaged model is noticed.
  return quad_of([&](int i) { return quad.at[i] < 0 ? 0 : quad.at[i]; });
}

VOXMILL_DEVICE float sigmoid(float x) { return 1 / (1 + expf(-x)); }

VOXMILL_DEVICE float widened(unsigned short bits, Format format) {
  return format == Format::bfloat16 ? __bfloat162float(__ushort_as_bfloat16(bits))
                                    : __half2float(__ushort_as_half(bits));
}

VOXMILL_DEVICE unsigned short narrowed(float value, Format format) {
  return format == Format::bfloat16 ? __bfloat16_as_ushort(__float2bfloat16(value))
                                    : __half_as_ushort(__float2half(value));
}

VOXMILL_DEVICE NarrowQuad narrowed(const Quad& quad, Format format) {
  const auto pair = [&](int i) {
    return narrowed(quad.at[i], format) | unsigned{narrowed(quad.at[i + 1], format)} << 16;
  };
  return {{pair(0), pair(2)}};
}

VOXMILL_DEVICE Quad widened(const NarrowQuad& bits, Format format) {
  return quad_of([&](int i) { return widened(static_cast<unsigned short>(bits.pairs[i / 2] >> i % 2 * 16), format); });
}

template <typename Number>
VOXMILL_DEVICE Number* address(const View& view, int row, int column) {
  return static_cast<Number*>(view.data) + (static_cast<std::ptrdiff_t>(row) * view.stride + column);
}

__host__ VOXMILL_DEVICE View slice(const View& view, int first, int columns) {
  const std::ptrdiff_t bytes = std::ptrdiff_t{first} * (view.format == Format::float32 ? 4 : 2);
  return {static_cast<char*>(view.data) + bytes, view.stride, columns, view.format,
          view.has_whole_quads && first % 4 == 0};
}

VOXMILL_DEVICE int index_at(const View& indices, int row, int column = 0) {
  return *address<int>(indices, row, column);
}

VOXMILL_DEVICE float load(const View& view, int row, int column) {
  if (view.format == Format::float32) return *address<float>(view, row, column);
  return widened(*address<unsigned short>(view, row, column), view.format);
}

VOXMILL_DEVICE void store(const View& view, int row, int column, float value) {
  if (view.format == Format::float32) {
    *address<float>(view, row, column) = value;
  } else {
    *address<unsigned short>(view, row, column) = narrowed(value, view.format);
  }
}

// Whether any quad can be read by load_narrow_quad. That has no branch, so a thread can have many such loads under way.
VOXMILL_DEVICE bool has_narrow_quads(const View& view) {
  return view.format != Format::float32 && view.has_whole_quads && view.columns % 4 == 0;
}

VOXMILL_DEVICE NarrowQuad load_narrow_quad(const View& view, int row, int column) {
  return *reinterpret_cast<const NarrowQuad*>(address<unsigned short>(view, row, column));
}

// `column` is a multiple of four. Beyond the view's columns lie zeros.
VOXMILL_DEVICE Quad load_quad(const View& view, int row, int column) {
  if (!view.has_whole_quads || column + 4 > view.columns) {
    return quad_of([&](int i) { return column + i < view.columns ? load(view, row, column + i) : 0; });
  }
  if (view.format == Format::float32) return *reinterpret_cast<const Quad*>(address<float>(view, row, column));
  return widened(load_narrow_quad(view, row, column), view.format);
}

VOXMILL_DEVICE void store_quad(const View& view, int row, int column, const Quad& quad) {
  if (!view.has_whole_quads || column + 4 > view.columns) {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (column + i < view.columns) store(view, row, column + i, quad.at[i]);
    }
  } else if (view.format == Format::float32) {
    *reinterpret_cast<Quad*>(address<float>(view, row, column)) = quad;
  } else {
    *reinterpret_cast<NarrowQuad*>(address<unsigned short>(view, row, column)) = narrowed(quad, view.format);
  }
}

}  // namespace voxmill::cuda
