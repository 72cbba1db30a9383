#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/checkpoint.h"
#include "graph/builder.h"

namespace voxmill {

// A place in a checkpoint's tree of modules. Its weights are read only when they are loaded, so a compiled model, which
// has no checkpoint, builds the same graphs with none. Names and shapes are checked as the graphs are built, so a fault
// in the last tensor does not wait for the others to be packed.
class Module {
 public:
  explicit Module(const Checkpoint* checkpoint, std::string name = {})
      : checkpoint_(checkpoint), name_(std::move(name)) {}

  Module operator/(std::string_view child) const;
  Module operator/(int index) const { return *this / std::to_string(index); }
  const std::string& name() const { return name_; }

  // Checks the tensor of this very name now, and reads it when called.
  WeightLoader loader(std::vector<std::int64_t> shape) const;

  std::vector<float> read(const std::vector<std::int64_t>& shape) const;

  // For a tensor that the configuration leaves out: a model that ignored it would run, and give wrong text.
  void expect_absent() const;

  // The tensor of this very name.
  Weight matrix(int rows, int columns) const;

  // The `weight` and `bias` below this name.
  Affine dense(int outputs, int inputs, bool has_bias = true) const;
  Affine norm(int size) const;

 private:
  const Checkpoint* checkpoint_;
  std::string name_;
};

std::vector<float> transposed(const std::vector<float>& values, std::size_t rows);

// One layer that does the work of several that read the same input.
Affine stacked(const std::string& name, const std::vector<Affine>& layers);

}  // namespace voxmill
