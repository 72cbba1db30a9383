// The arithmetic of cublasLtMatmul: D = activation(alpha * transposed(A) * B + beta * C + bias), stored by columns.
#pragma once

#include <mma.h>

#include <cstddef>

namespace stand_in {

struct Product {
  enum Activation { kNone, kRelu, kGelu };

  size_t m, n, k;
  Element input, output;
  const void *a, *b, *c, *bias;  // the last two may be null
  void* d;
  size_t a_stride, b_stride, c_stride, d_stride;
  float alpha, beta;
  Activation activation;
};

void compute(const Product& product);

}  // namespace stand_in
