#pragma once

#include <cmath>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <vector>

#include "base/safetensors.h"

namespace voxmill::test {

class RandomWeights {
 public:
  void add(const std::string& name, const std::vector<std::int64_t>& shape, float centre, float spread) {
    std::uint64_t count = 1;
    for (const std::int64_t size : shape) count *= size;
    entries_.push_back({name, "F32", shape, count * sizeof(float)});
    // The standard's distributions differ between libraries, and its engines do not.
    while (count-- > 0) values_.push_back(centre + spread * (static_cast<float>(random_() % 2001) / 1000 - 1));
  }

  void matrix(const std::string& name, const std::vector<std::int64_t>& shape) {
    std::int64_t inputs = 1;
    for (std::size_t axis = 1; axis < shape.size(); ++axis) inputs *= shape[axis];
    add(name, shape, 0, std::sqrt(3.0F / static_cast<float>(inputs)));
  }

  void layer(const std::string& name, const std::vector<std::int64_t>& shape) {
    matrix(name + ".weight", shape);
    add(name + ".bias", {shape[0]}, 0, 0.1F);
  }

  // A last layer. The sharper it is, the further apart its scores lie.
  void head(const std::string& name, const std::vector<std::int64_t>& shape, float sharpness) {
    const std::size_t first = values_.size();
    layer(name, shape);
    for (std::size_t at = first; at < values_.size(); ++at) values_[at] *= sharpness;
  }

  void norm(const std::string& name, std::int64_t size) {
    add(name + ".weight", {size}, 1, 0.2F);
    add(name + ".bias", {size}, 0, 0.1F);
  }

  void save(const std::filesystem::path& path) const {
    std::ofstream file(path, std::ios::binary);
    file << safetensors_header(entries_, {{"format", "pt"}});
    file.write(reinterpret_cast<const char*>(values_.data()), std::ssize(values_) * std::streamsize{sizeof(float)});
  }

 private:
  std::mt19937 random_{1};
  std::vector<TensorEntry> entries_;
  std::vector<float> values_;
};

}  // namespace voxmill::test
