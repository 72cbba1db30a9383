#include "models/campplus/folded_layers.h"

#include <cmath>

namespace voxmill::campplus {
namespace {

constexpr float kNormEpsilon = 1e-5F;

// `source(row, column)` is where each value lies in the module's weight, which has that shape.
template <typename Source>
Affine rearranged(const Module& module, std::vector<std::int64_t> shape, int rows, int columns, Source source) {
  (module / "bias").expect_absent();
  const Module weight = module / "weight";
  const auto load = [stored = weight.loader(std::move(shape)), rows, columns, source] {
    const std::vector<float> values = stored();
    std::vector<float> result;
    result.reserve(values.size());
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) result.push_back(values[source(row, column)]);
    }
    return result;
  };
  return {module.name(), {weight.name(), rows, columns, load}};
}

}  // namespace

Affine batch_norm(const Module& norm, int size, bool is_affine) {
  const auto stored = [&](const char* name) { return (norm / name).loader({size}); };
  const auto learnt = [&](const char* name, float otherwise) -> WeightLoader {
    if (is_affine) return stored(name);
    (norm / name).expect_absent();
    return [size, otherwise] { return std::vector(size, otherwise); };
  };
  const auto gain = [weight = learnt("weight", 1), variance = stored("running_var")] {
    std::vector<float> values = weight();
    for (std::size_t at = 0; const float each : variance()) values[at++] /= std::sqrt(each + kNormEpsilon);
    return values;
  };
  const auto bias = [gain, shift = learnt("bias", 0), mean = stored("running_mean")] {
    std::vector<float> values = shift();
    const std::vector<float> means = mean();
    const std::vector<float> gains = gain();
    for (std::size_t at = 0; at < values.size(); ++at) values[at] -= means[at] * gains[at];
    return values;
  };
  return {norm.name(), {(norm / "weight").name(), 1, size, gain}, Weight{(norm / "bias").name(), 1, size, bias}};
}

Affine with_norm(Affine layer, const Affine& norm) {
  layer.weight.load = [weights = layer.weight.load, gain = norm.weight.load, columns = layer.weight.columns] {
    std::vector<float> values = weights();
    const std::vector<float> gains = gain();
    for (std::size_t at = 0; at < values.size(); ++at) values[at] *= gains[at / columns];
    return values;
  };
  layer.bias = norm.bias;
  return layer;
}

Affine conv2d_layer(const Module& conv, int outputs, int channels, int size) {
  const int taps = size * size;
  return rearranged(conv, {outputs, channels, size, size}, outputs, taps * channels, [=](int row, int column) {
    return (row * channels + column % channels) * taps + column / channels;
  });
}

Affine framed_layer(const Module& conv, int outputs, int bins, int channels, int taps) {
  const int inputs = bins * channels;
  return rearranged(conv, {outputs, inputs, taps}, outputs, taps * inputs, [=](int row, int column) {
    return (row * inputs + column % channels * bins + column % inputs / channels) * taps + column / inputs;
  });
}

Affine taps_layer(const Module& conv, int outputs, int inputs, int taps) {
  return rearranged(conv, {outputs, inputs, taps}, taps * outputs, inputs,
                    [=](int row, int column) { return (row % outputs * inputs + column) * taps + row / outputs; });
}

Affine doubled(Affine layer) {
  layer.weight.load = [weights = layer.weight.load] {
    std::vector<float> values = weights();
    for (float& value : values) value *= 2;
    return values;
  };
  return layer;
}

}  // namespace voxmill::campplus
