#include "models/branch.h"

#include <fmt/format.h>

#include <utility>

namespace voxmill {
namespace {

// The values are [parts][units][anything].
Weight with_kept_units(Weight weight, const KeptUnits& kept, int parts) {
  weight.name = fmt::format("{}.{}", kFitPrefix, weight.name);
  weight.load = [load = std::move(weight.load), kept, parts] {
    const std::vector<float> all = load();
    const std::vector<float> indices = kept.indices();
    const std::ptrdiff_t run = std::ssize(all) / parts / kept.of;
    std::vector<float> values;
    for (std::ptrdiff_t part = 0; part < parts; ++part) {
      for (const float unit : indices) {
        const auto first = all.begin() + (part * kept.of + static_cast<int>(unit)) * run;
        values.insert(values.end(), first, first + run);
      }
    }
    return values;
  };
  return weight;
}

}  // namespace

Weight KeptUnits::rows(Weight weight, int parts) const {
  if (count == of) return weight;
  weight.rows = weight.rows / of * count;
  return with_kept_units(std::move(weight), *this, parts);
}

Weight KeptUnits::columns(Weight weight, int parts) const {
  if (count == of) return weight;
  weight.columns = weight.columns / of * count;
  const int runs = parts * weight.rows;
  return with_kept_units(std::move(weight), *this, runs);
}

Affine KeptUnits::outputs(Affine layer, int parts) const {
  layer.weight = rows(std::move(layer.weight), parts);
  if (layer.bias) layer.bias = columns(*std::move(layer.bias), parts);
  return layer;
}

Value BranchedEncoder::through_branches(Builder& g, Value x) const {
  for (const Branch& branch : branches) {
    x = branch.finished(g, branch.sum(g, x, branch.hidden(g, x, branch.all()), branch.output));
  }
  return x;
}

}  // namespace voxmill
