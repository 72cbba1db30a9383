#include "lab/difference.h"

#include <algorithm>
#include <cmath>

namespace voxmill {
namespace {

double square(double value) { return value * value; }

}  // namespace

void Difference::add(ConstMatrix expected, ConstMatrix found, ConstMatrix residual) {
  for (int row = 0; row < expected.rows; ++row) {
    for (int column = 0; column < expected.columns; ++column) {
      const double value = expected[row][column];
      signal_ += square(residual.data != nullptr ? value - residual[row][column] : value);
      noise_ += square(value - found[row][column]);
    }
  }
}

void Difference::add_choices(ConstMatrix expected, ConstMatrix found, ConstMatrix logits) {
  for (int row = 0; row < expected.rows; ++row) {
    const auto logit_at = [&](float index) -> double {
      return index >= 0 && index < static_cast<float>(logits.columns) ? logits[row][static_cast<int>(index)] : NAN;
    };
    for (int column = 0; column + 1 < expected.columns; column += 2) {
      const float* wanted = expected[row] + column;
      const float* chosen = found[row] + column;
      const double probability = std::exp(double{wanted[1]});
      signal_ += square(probability);
      noise_ += square(probability - std::exp(double{chosen[1]}));
      if (chosen[0] != wanted[0] && probability > 0) {
        noise_ += square(probability * std::expm1(logit_at(chosen[0]) - logit_at(wanted[0])));
      }
    }
  }
}

double Difference::decibels() const {
  if (!std::isfinite(signal_ + noise_)) return -kMostDecibels;
  return noise_ == 0 ? kMostDecibels : std::clamp(10 * std::log10(signal_ / noise_), -kMostDecibels, kMostDecibels);
}

}  // namespace voxmill
