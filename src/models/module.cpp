#include "models/module.h"

#include "base/error.h"

namespace voxmill {
namespace {

Weight joined(std::string name, int rows, int columns, std::vector<Weight> parts) {
  return {std::move(name), rows, columns, [parts = std::move(parts)] {
            std::vector<float> all;
            for (const Weight& part : parts) {
              const std::vector<float> values = part.load();
              all.insert(all.end(), values.begin(), values.end());
            }
            return all;
          }};
}

}  // namespace

Module Module::operator/(std::string_view child) const {
  return Module(checkpoint_, name_ + (name_.empty() ? "" : ".") + std::string(child));
}

std::vector<float> Module::read(const std::vector<std::int64_t>& shape) const {
  if (checkpoint_ == nullptr)
    throw Error(ErrorCode::usage, "reading {} needs a checkpoint, not a compiled file", name_);
  return checkpoint_->read_floats(name_, shape);
}

// clang's analyzer misses the destructor of a std::function in an aggregate, and would report a leak at every caller.
#ifndef __clang_analyzer__
WeightLoader Module::loader(std::vector<std::int64_t> shape) const {
  if (checkpoint_ != nullptr) checkpoint_->expect_floats(name_, shape);
  return [self = *this, shape = std::move(shape)] { return self.read(shape); };
}
#endif

void Module::expect_absent() const {
  if (checkpoint_ != nullptr && checkpoint_->contains(name_)) {
    throw Error(ErrorCode::bad_model, "{} has the tensor {}, for which the configuration has no place",
                checkpoint_->file_of(name_).file().name(), name_);
  }
}

Weight Module::matrix(int rows, int columns) const { return {name_, rows, columns, loader({rows, columns})}; }

Affine Module::dense(int outputs, int inputs, bool has_bias) const {
  Affine layer{name_, (*this / "weight").matrix(outputs, inputs)};
  if (has_bias) {
    layer.bias = (*this / "bias").matrix(1, outputs);
  } else {
    (*this / "bias").expect_absent();
  }
  return layer;
}

Affine Module::norm(int size) const {
  return {name_, (*this / "weight").matrix(1, size), (*this / "bias").matrix(1, size)};
}

std::vector<float> transposed(const std::vector<float>& values, std::size_t rows) {
  const std::size_t columns = values.size() / rows;
  std::vector<float> result(values.size());
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column)
      result[column * rows + row] = values[row * columns + column];
  }
  return result;
}

Affine stacked(const std::string& name, const std::vector<Affine>& layers) {
  std::vector<Weight> weights;
  std::vector<Weight> biases;
  int outputs = 0;
  for (const Affine& layer : layers) {
    outputs += weights.emplace_back(layer.weight).rows;
    if (layer.bias) biases.push_back(*layer.bias);
  }
  Affine all{name, joined(name + ".weight", outputs, layers.front().weight.columns, std::move(weights))};
  if (!biases.empty()) all.bias = joined(name + ".bias", 1, outputs, std::move(biases));
  return all;
}

}  // namespace voxmill
