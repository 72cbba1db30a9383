#pragma once

#include "base/matrix.h"

namespace voxmill {

// The squares of some expected values, and of the errors in those that were found.
class Difference {
 public:
  // Stands for no error at all, and its negative for a value that is not a finite number.
  static constexpr double kMostDecibels = 200;

  // A `residual` that was added to both is left out of the signal.
  void add(ConstMatrix expected, ConstMatrix found, ConstMatrix residual = {});

  // For the results of Select, with the logits that gave `expected`. Choices are compared by their probabilities, so a
  // near-tie that falls the other way is a small error.
  void add_choices(ConstMatrix expected, ConstMatrix found, ConstMatrix logits);

  // Signal over noise: more is better.
  double decibels() const;

 private:
  double signal_ = 0;
  double noise_ = 0;
};

}  // namespace voxmill
