#include "fit/pruning.h"

#include <algorithm>
#include <numeric>

#include "fit/parallel.h"

namespace voxmill::fit {
namespace {

Dense part_of(const Dense& matrix, const std::vector<int>& rows, const std::vector<int>& columns) {
  Dense part(rows.size(), columns.size());
  in_parallel(static_cast<int>(rows.size()), 64, [&](int first, int end) {
    for (int row = first; row < end; ++row) part.row(row) = matrix.row(rows[row])(columns);
  });
  return part;
}

// The error that dropping each unit alone would leave. `weights` has a row for each hidden value.
std::vector<float> saliencies_of(const Dense& inverse, const Dense& weights, int unit_columns) {
  std::vector<float> saliencies;
  for (Eigen::Index first = 0; first < inverse.rows(); first += unit_columns) {
    const Dense whitener = whitener_of(inverse.block(first, first, unit_columns, unit_columns));
    saliencies.push_back((whitener * weights.middleRows(first, unit_columns)).squaredNorm());
  }
  return saliencies;
}

}  // namespace

std::vector<int> Ranking::best(int count) const {
  std::vector<int> kept(units.end() - count, units.end());
  std::ranges::sort(kept);
  return kept;
}

std::vector<int> columns_of(const std::vector<int>& units, int unit_columns) {
  std::vector<int> columns;
  for (const int unit : units) {
    for (int column = 0; column < unit_columns; ++column) columns.push_back(unit * unit_columns + column);
  }
  return columns;
}

Eigen::VectorXf damping_of(const Dense& covariance) {
  constexpr float kOfOwn = 0.2F;
  constexpr float kOfMean = 0.05F;
  return kOfOwn * covariance.diagonal().array() + (kOfMean * covariance.diagonal().mean() + 1e-12F);
}

Ranking rank_units(Dense covariance, const Dense& weights, int unit_columns, int step, const ConstDenseRef& unseen) {
  covariance.diagonal() += damping_of(covariance);
  covariance = transpose_of(whitener_of(covariance));
  Dense inverse = product(covariance, covariance);
  Dense by_input = transpose_of(weights);
  std::vector<int> left(inverse.rows() / unit_columns);
  std::iota(left.begin(), left.end(), 0);
  Dense samples = unseen;
  Dense errors = Dense::Zero(unseen.rows(), weights.rows());
  Ranking ranking{.errors = {0}, .sample_errors = errors};
  while (std::ssize(left) > step) {
    const std::vector<float> saliencies = saliencies_of(inverse, by_input, unit_columns);
    std::vector<int> order(left.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int place) { return saliencies[place]; });
    std::sort(order.begin() + step, order.end());
    const std::vector<int> dropped = columns_of({order.begin(), order.begin() + step}, unit_columns);
    const std::vector<int> kept = columns_of({order.begin() + step, order.end()}, unit_columns);

    const Dense whitener = whitener_of(part_of(inverse, dropped, dropped));
    const Dense shares = product(part_of(inverse, kept, dropped), whitener);
    const Dense lost = product(transpose_of(by_input(dropped, Eigen::indexing::all)), whitener);
    // What the kept values cannot tell of the dropped ones.
    const Dense surprises = product(product(samples, inverse(dropped, Eigen::indexing::all)), whitener);
    add_product(errors, surprises, lost, 1);
    samples = samples(Eigen::indexing::all, kept).eval();
    inverse = part_of(inverse, kept, kept);
    by_input = by_input(kept, Eigen::indexing::all).eval();
    add_product(inverse, shares, shares, -1);
    add_product(by_input, shares, lost, -1);

    if (std::ssize(kept) * 8 >= weights.cols() * 3) ranking.sample_errors = errors;
    ranking.errors.push_back(errors.squaredNorm() / static_cast<double>(errors.rows()));
    for (int& place : order) place = left[place];
    ranking.units.insert(ranking.units.end(), order.begin(), order.begin() + step);
    left.assign(order.begin() + step, order.end());
  }
  ranking.units.insert(ranking.units.end(), left.begin(), left.end());
  return ranking;
}

}  // namespace voxmill::fit
