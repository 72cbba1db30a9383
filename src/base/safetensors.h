#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/mapping.h"

namespace voxmill {

struct TensorEntry {
  std::string name;
  std::string dtype;  // as the format spells it: F32, BF16, U8, ...
  std::vector<std::int64_t> shape;
  std::uint64_t bytes = 0;
  std::uint64_t offset = 0;  // in the file; a writer leaves it out
};

using Metadata = std::map<std::string, std::string>;

// A safetensors file whose header has been checked against itself and the file's size. Failures throw bad_model.
class Safetensors {
 public:
  explicit Safetensors(ModelFile file);
  explicit Safetensors(const std::filesystem::path& path) : Safetensors(ModelFile(path)) {}

  const ModelFile& file() const { return file_; }
  const Metadata& metadata() const { return metadata_; }
  const TensorEntry& entry(const std::string& name) const;
  bool contains(const std::string& name) const { return entries_.contains(name); }

  // By the header alone. Dimensions of 1 count for nothing when shapes are compared.
  void expect_floats(const std::string& name, const std::vector<std::int64_t>& shape) const;

  // Values must be finite, and a matrix not all zero.
  std::vector<float> read_floats(const std::string& name, const std::vector<std::int64_t>& shape) const;

 private:
  ModelFile file_;
  Metadata metadata_;
  std::map<std::string, TensorEntry> entries_;
};

// All that precedes the tensors' bytes, which follow in this order with no gaps. Its size is a multiple of 64.
std::string safetensors_header(std::span<const TensorEntry> entries, const Metadata& metadata);

}  // namespace voxmill
