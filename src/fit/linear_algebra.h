#pragma once

// Eigen holds and factors the matrices. It is compiled for any CPU, so the large products go to our own kernels, which
// use all of this one.

#include <Eigen/Core>

namespace voxmill::fit {

using Dense = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using DenseRef = Eigen::Ref<Dense>;
using ConstDenseRef = Eigen::Ref<const Dense>;

// sum += factor * a * b'
void add_product(DenseRef sum, const ConstDenseRef& a, const ConstDenseRef& b, float factor);

// a * b'
Dense product(const ConstDenseRef& a, const ConstDenseRef& b);

Dense transpose_of(const ConstDenseRef& matrix);

// The same at every call.
Dense random_signs(Eigen::Index rows, Eigen::Index columns);

// The inverse M of a positive definite matrix's Cholesky factor, so that the matrix's own inverse is M' M.
Dense whitener_of(const ConstDenseRef& covariance);

// Of samples, each of which is a row of `x` and one of `y`.
struct Moments {
  Eigen::RowVectorXf x_mean, y_mean;
  Dense xx;  // the covariance
  Dense yx;
};

// The samples are rounded to int8, but `xx` is exact for the rounded ones, and so has no negative eigenvalue.
Moments moments_of(const ConstDenseRef& x, const ConstDenseRef& y);

}  // namespace voxmill::fit
