// Warp matrix products of 16 x 16 x 16. Which lane holds which element is unspecified, so here lane 0 holds them all.
#pragma once

#include <type_traits>

#include "cuda_bf16.h"
#include "cuda_fp16.h"

namespace stand_in {

enum class Element { kFloat, kHalf, kBfloat };

// A tile is 256 floats, row by row.
void load_tile(float* tile, const void* from, unsigned stride, Element element, bool by_columns);
void store_tile(void* to, const float* tile, unsigned stride, bool by_columns);
void multiply_tiles(float* d, const float* a, const float* b, const float* c);

inline int elements_of_lane() {
  return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32 == 0 ? 256 : 0;
}

template <class T>
concept NarrowFloat = std::is_same_v<T, __half> || std::is_same_v<T, __nv_bfloat16>;

}  // namespace stand_in

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

template <class Use, int M, int N, int K, class T, class Layout = void>
struct fragment;

template <class Use, stand_in::NarrowFloat T, class Layout>
struct fragment<Use, 16, 16, 16, T, Layout> {
  float stand_in_tile[256];
};

template <>
struct fragment<accumulator, 16, 16, 16, float> {
  // A fragment that is read before it is filled gives NaN.
  fragment() {
    for (int i = 0; i < num_elements; ++i) x[i] = NAN;
  }
  int num_elements = stand_in::elements_of_lane();
  float x[256];
};

inline void fill_fragment(fragment<accumulator, 16, 16, 16, float>& sums, float value) {
  for (int i = 0; i < sums.num_elements; ++i) sums.x[i] = value;
}

template <class Use, stand_in::NarrowFloat T, class Layout>
void load_matrix_sync(fragment<Use, 16, 16, 16, T, Layout>& factor, const T* from, unsigned stride) {
  constexpr auto kElement = std::is_same_v<T, __half> ? stand_in::Element::kHalf : stand_in::Element::kBfloat;
  stand_in::load_tile(factor.stand_in_tile, from, stride, kElement, std::is_same_v<Layout, col_major>);
}

inline void load_matrix_sync(fragment<accumulator, 16, 16, 16, float>& sums, const float* from, unsigned stride,
                             layout_t layout) {
  stand_in::load_tile(sums.x, from, stride, stand_in::Element::kFloat, layout == mem_col_major);
}

inline void store_matrix_sync(float* to, const fragment<accumulator, 16, 16, 16, float>& sums, unsigned stride,
                              layout_t layout) {
  stand_in::store_tile(to, sums.x, stride, layout == mem_col_major);
}

template <class T, class LayoutA, class LayoutB>
void mma_sync(fragment<accumulator, 16, 16, 16, float>& d, const fragment<matrix_a, 16, 16, 16, T, LayoutA>& a,
              const fragment<matrix_b, 16, 16, 16, T, LayoutB>& b, const fragment<accumulator, 16, 16, 16, float>& c) {
  stand_in::multiply_tiles(d.x, a.stand_in_tile, b.stand_in_tile, c.x);
}

}  // namespace nvcuda::wmma
