#pragma once

// Which of a branch's units to drop, by Hassibi and Stork's Optimal Brain Surgeon (1993), a block of units at a time.

#include <vector>

#include "fit/linear_algebra.h"

namespace voxmill::fit {

struct Ranking {
  std::vector<int> units;      // the first to be dropped first
  std::vector<double> errors;  // of the output, squared, for a row: after no steps, one, and so on, until one is left
  Dense sample_errors;         // by which each unseen sample's output falls short with about three eighths of the units

  // Rising.
  std::vector<int> best(int count) const;
};

// The columns of those units.
std::vector<int> columns_of(const std::vector<int>& units, int unit_columns);

// What to add to a covariance's diagonal, so that a solution leans on nothing that the samples hardly show.
Eigen::VectorXf damping_of(const Dense& covariance);

// `covariance` is that of the hidden values, of which each unit has `unit_columns`. `weights` makes the output of them.
// The errors are measured on `unseen`: hidden values, less the mean, that have no part in the covariance.
Ranking rank_units(Dense covariance, const Dense& weights, int unit_columns, int step, const ConstDenseRef& unseen);

}  // namespace voxmill::fit
