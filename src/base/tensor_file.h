#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/mapping.h"

namespace voxmill {

struct TensorEntry {
  std::string name;
  std::string dtype;  // as safetensors spells it: F32, BF16, U8, ...
  std::vector<std::int64_t> shape;
  std::uint64_t bytes = 0;
  std::uint64_t offset = 0;  // in the file; a writer leaves it out
};

// Named tensors, each of which lies in one stretch of a file. Failures throw bad_model.
class TensorFile {
 public:
  TensorFile(ModelFile file, std::map<std::string, TensorEntry> entries)
      : file_(std::move(file)), entries_(std::move(entries)) {}

  const ModelFile& file() const { return file_; }
  const std::map<std::string, TensorEntry>& entries() const { return entries_; }
  const TensorEntry& entry(const std::string& name) const;
  bool contains(const std::string& name) const { return entries_.contains(name); }

  // By the entry alone. Dimensions of 1 count for nothing when shapes are compared.
  void expect_floats(const std::string& name, const std::vector<std::int64_t>& shape) const;

  // Values must be finite, and a matrix not all zero.
  std::vector<float> read_floats(const std::string& name, const std::vector<std::int64_t>& shape) const;

 protected:
  ModelFile file_;
  std::map<std::string, TensorEntry> entries_;
};

Error bad_tensor(const std::string& name, const ModelFile& file, const std::string& cause);

}  // namespace voxmill
