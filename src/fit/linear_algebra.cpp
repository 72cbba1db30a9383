#include "fit/linear_algebra.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include "backends/cpu/cpu_backend.h"
#include "base/error.h"
#include "base/mapping.h"
#include "fit/parallel.h"
#include "kernels/packing.h"

namespace voxmill::fit {
namespace {

// Such a slab of a product's rows stays in the cache.
constexpr int kSlabRows = 192;

template <typename Ref>
auto view_of(Ref& matrix) {
  return MatrixView<std::remove_pointer_t<decltype(matrix.data())>>{
      matrix.data(), static_cast<int>(matrix.rows()), static_cast<int>(matrix.cols()), matrix.outerStride()};
}

Eigen::RowVectorXf mean_of(const ConstDenseRef& samples) {
  Eigen::RowVectorXf mean(samples.cols());
  in_parallel(static_cast<int>(samples.cols()), 512, [&](int first, int end) {
    Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(end - first);
    const auto columns = samples.middleCols(first, end - first);
    for (const auto& row : columns.rowwise()) sum += row.cast<double>();
    mean.segment(first, end - first) = (sum / static_cast<double>(samples.rows())).cast<float>();
  });
  return mean;
}

// Some samples less their mean, with a row for each variable, as either side of an int8 product.
class Series {
 public:
  static constexpr int kSamples = 4096;

  explicit Series(int variables)
      : memory_(Mapping::of_zeros(variables * kernels::QuantizedRows::stride_for(kSamples))),
        rows_{reinterpret_cast<std::int8_t*>(memory_.data()), variables, kSamples},
        panels_(Mapping::of_zeros(std::size_t{kSamples} * round_up(variables, kernels::kBlockOutputs))),
        scales_(round_up(variables, kernels::kBlockOutputs)) {}

  void take(const ConstDenseRef& samples, const Eigen::RowVectorXf& mean) {
    in_parallel(rows_.rows, kernels::kBlockOutputs, [&](int first, int end) {
      // The spare line keeps the rows out of each other's cache sets.
      Dense turned = Dense::Zero(end - first, kSamples + 16);
      for (Eigen::Index at = 0; at < samples.rows(); ++at) {
        turned.col(at) = samples.row(at).segment(first, end - first) - mean.segment(first, end - first);
      }
      std::vector<float> scratch(kSamples);
      chosen_kernels().quantize(view_of(turned).column_range(0, kSamples), kernels::kActivationLimits,
                                rows_.row_range(first, end - first), scratch.data());
      for (int row = first; row < end; ++row) {
        kernels::place_int8_row(rows_.row_range(row, 1), row, panels(), scales_.data());
      }
    });
  }

  // With itself, it leaves out most of what lies above the diagonal.
  void add_products(const Series& right, Dense& sum) const {
    in_parallel(rows_.rows, kSlabRows, [&](int first, int end) {
      const Matrix part = view_of(sum).row_range(first, end - first);
      chosen_kernels().linear_int8(rows_.row_range(first, end - first), {right.panels(), right.scales_.data()},
                                   {.residual = part}, part,
                                   {0, kernels::block_count(&right == this ? end : part.columns)}, {});
    });
  }

 private:
  std::uint8_t* panels() const { return reinterpret_cast<std::uint8_t*>(panels_.data()); }

  Mapping memory_;
  kernels::QuantizedRows rows_;
  Mapping panels_;
  std::vector<float> scales_;
};

}  // namespace

void add_product(DenseRef sum, const ConstDenseRef& a, const ConstDenseRef& b, float factor) {
  constexpr int kOutputs = 4 * kernels::kBlockOutputs;
  constexpr int kDepth = 512;
  const ConstMatrix left = view_of(a);
  in_parallel(static_cast<int>(b.rows()), kOutputs, [&](int first, int end) {
    for (int start = 0; start < left.columns; start += kDepth) {
      const int depth = std::min(kDepth, left.columns - start);
      const std::vector<float> panels =
          kernels::pack_floats(view_of(b).row_range(first, end - first).column_range(start, depth), false);
      // Half of a triangular matrix.
      if (std::ranges::all_of(panels, [](float value) { return value == 0; })) continue;
      for (int row = 0; row < left.rows; row += kSlabRows) {
        const int rows = std::min(kSlabRows, left.rows - row);
        const Matrix part = view_of(sum).row_range(row, rows).column_range(first, end - first);
        chosen_kernels().linear_float(left.row_range(row, rows).column_range(start, depth), panels.data(),
                                      {.scale = factor, .residual = part}, part,
                                      {0, kernels::block_count(end - first)});
      }
    }
  });
}

Dense product(const ConstDenseRef& a, const ConstDenseRef& b) {
  Dense result = Dense::Zero(a.rows(), b.rows());
  add_product(result, a, b, 1);
  return result;
}

Dense transpose_of(const ConstDenseRef& matrix) {
  Dense result(matrix.cols(), matrix.rows());
  in_parallel(static_cast<int>(matrix.rows()), 16, [&](int first, int end) {
    result.middleCols(first, end - first) = Dense(matrix.middleRows(first, end - first)).transpose();
  });
  return result;
}

Dense random_signs(Eigen::Index rows, Eigen::Index columns) {
  Dense signs(rows, columns);
  std::mt19937 bits;
  for (float& sign : signs.reshaped()) sign = bits() % 2 == 0 ? 1 : -1;
  return signs;
}

Dense whitener_of(const ConstDenseRef& covariance) {
  const Eigen::Index size = covariance.rows();
  if (size <= 256) {
    const Eigen::LLT<Dense> factored(covariance);
    if (factored.info() != Eigen::Success) throw Error(ErrorCode::internal, "a covariance is not positive definite");
    return factored.matrixL().solve(Dense::Identity(size, size));
  }
  const Eigen::Index top = size / 2;
  const Eigen::Index rest = size - top;
  const Dense first = whitener_of(covariance.topLeftCorner(top, top));
  const Dense coupling = product(covariance.bottomLeftCorner(rest, top), first);
  Dense complement = covariance.bottomRightCorner(rest, rest);
  add_product(complement, coupling, coupling, -1);
  Dense result = Dense::Zero(size, size);
  result.topLeftCorner(top, top) = first;
  result.bottomRightCorner(rest, rest) = whitener_of(complement);
  add_product(result.bottomLeftCorner(rest, top), result.bottomRightCorner(rest, rest),
              product(transpose_of(first), coupling), -1);
  return result;
}

Moments moments_of(const ConstDenseRef& x, const ConstDenseRef& y) {
  Moments moments{mean_of(x), mean_of(y), Dense::Zero(x.cols(), x.cols()), Dense::Zero(y.cols(), x.cols())};
  Series xs(static_cast<int>(x.cols()));
  Series ys(static_cast<int>(y.cols()));
  for (Eigen::Index first = 0; first < x.rows(); first += Series::kSamples) {
    const Eigen::Index count = std::min<Eigen::Index>(Series::kSamples, x.rows() - first);
    xs.take(x.middleRows(first, count), moments.x_mean);
    ys.take(y.middleRows(first, count), moments.y_mean);
    xs.add_products(xs, moments.xx);
    ys.add_products(xs, moments.yx);
  }
  moments.xx.triangularView<Eigen::StrictlyUpper>() = transpose_of(moments.xx);
  moments.xx /= static_cast<float>(x.rows());
  moments.yx /= static_cast<float>(x.rows());
  return moments;
}

}  // namespace voxmill::fit
