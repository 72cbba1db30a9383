#include "models/parakeet/folded_weights.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace voxmill::parakeet {
namespace {

constexpr double kBatchNormEpsilon = 1e-5;

WeightLoader batch_norm_factors(const Module& norm, int size) {
  return [name = norm.name(), load_gains = (norm / "weight").loader({size}),
          load_variances = (norm / "running_var").loader({size})] {
    std::vector<float> factors = load_gains();
    const std::vector<float> variances = load_variances();
    for (std::size_t c = 0; c < factors.size(); ++c) {
      if (variances[c] < 0) throw Error(ErrorCode::bad_model, "{} has a negative variance", name);
      factors[c] = static_cast<float>(factors[c] / std::sqrt(variances[c] + kBatchNormEpsilon));
    }
    return factors;
  };
}

// sums[j] = the sum over k of factors[k] * rows[k][j], for every second k from `first`.
void add_scaled_rows(const std::vector<float>& rows, const std::vector<float>& factors, std::size_t first,
                     std::vector<float>& sums) {
  const std::size_t size = sums.size();
  std::ranges::fill(sums, 0.0F);
  for (std::size_t k = first; k < factors.size(); k += 2) {
    const float factor = factors[k];
    const float* row = &rows[k * size];
    for (std::size_t j = 0; j < size; ++j) sums[j] += factor * row[j];
  }
}

// The encoding of a distance is its sines and cosines in turn. Only the sines change with its sign, so one pair of
// half products gives both signs.
std::vector<float> project_positions(const std::vector<float>& weight, const Config& config, int max_rows) {
  const std::size_t size = config.size;
  const std::size_t head_size = size / config.heads;
  const std::size_t positions = 2 * max_rows - 1;
  const std::vector<float> by_input = transposed(weight, size);
  std::vector<float> table(positions * size);
  std::vector<float> encoding(size);
  std::vector<float> of_sines(size);
  std::vector<float> of_cosines(size);
  for (int distance = 0; distance < max_rows; ++distance) {
    for (int k = 0; k < config.size; k += 2) {
      const double angle = distance * std::pow(10000.0, -static_cast<double>(k) / config.size);
      encoding[k] = static_cast<float>(std::sin(angle));
      encoding[k + 1] = static_cast<float>(std::cos(angle));
    }
    add_scaled_rows(by_input, encoding, 0, of_sines);
    add_scaled_rows(by_input, encoding, 1, of_cosines);
    for (std::size_t c = 0; c < size; ++c) {
      const std::size_t centre = (c / head_size * positions + max_rows - 1) * head_size + c % head_size;
      // The model's distance is query less key, and the table's is key less query.
      table[centre - distance * head_size] = of_cosines[c] + of_sines[c];
      table[centre + distance * head_size] = of_cosines[c] - of_sines[c];
    }
  }
  return table;
}

}  // namespace

Affine conv2d_layer(const Module& conv, int channels) {
  const Module weight = conv / "weight";
  const WeightLoader load = weight.loader({channels, 3, 3});
  // Made first, because GCC 12 destroys a nested aggregate twice if an initialiser after it throws.
  const Weight bias = (conv / "bias").matrix(1, channels);
  return {conv.name(), {weight.name(), 9, channels, [=] { return transposed(load(), channels); }}, bias};
}

Affine flattening_layer(const Module& linear, const Config& config) {
  const int channels = config.subsampling_channels;
  Affine layer = linear.dense(config.size, channels * halved(config.mel.bins, kHalvings));
  layer.weight.load = [load = layer.weight.load, columns = layer.weight.columns, channels] {
    std::vector<float> values = load();
    for (auto row = values.begin(); row != values.end(); row += columns) {
      std::ranges::copy(transposed({row, row + columns}, channels), row);
    }
    return values;
  };
  return layer;
}

Affine depthwise_layer(const Module& conv, const Config& config) {
  const Module depthwise = conv / "depthwise_conv";
  const Module norm = conv / "norm";
  const int size = config.size;
  const Affine plain = depthwise.dense(size, config.conv_taps, config.has_conv_bias);
  const WeightLoader load_factors = batch_norm_factors(norm, size);
  const WeightLoader load_means = (norm / "running_mean").loader({size});
  const WeightLoader load_shifts = (norm / "bias").loader({size});
  const auto load_taps = [=] {
    std::vector<float> values = transposed(plain.weight.load(), size);
    const std::vector<float> factors = load_factors();
    for (std::size_t at = 0; at < values.size(); ++at) values[at] *= factors[at % size];
    return values;
  };
  const auto load_bias = [=] {
    std::vector<float> values = plain.bias ? plain.bias->load() : std::vector<float>(size);
    const std::vector<float> factors = load_factors();
    const std::vector<float> means = load_means();
    const std::vector<float> shifts = load_shifts();
    for (int c = 0; c < size; ++c) values[c] = (values[c] - means[c]) * factors[c] + shifts[c];
    return values;
  };
  return {depthwise.name(),
          {(depthwise / "weight").name(), config.conv_taps, size, load_taps},
          Weight{(depthwise / "bias").name(), 1, size, load_bias}};
}

Weight position_table(const Module& attention, const Config& config, int max_rows) {
  const WeightLoader load = (attention / "relative_k_proj" / "weight").loader({config.size, config.size});
  return {(attention / "positions").name(), config.heads * (2 * max_rows - 1), config.size / config.heads,
          [=] { return project_positions(load(), config, max_rows); }};
}

}  // namespace voxmill::parakeet
