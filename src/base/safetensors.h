#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/tensor_file.h"

namespace voxmill {

using Metadata = std::map<std::string, std::string>;

// A safetensors file whose header has been checked against itself and the file's size. Failures throw bad_model.
class Safetensors : public TensorFile {
 public:
  explicit Safetensors(ModelFile file);
  explicit Safetensors(const std::filesystem::path& path) : Safetensors(ModelFile(path)) {}

  const Metadata& metadata() const { return metadata_; }

 private:
  Metadata metadata_;
};

// All that precedes the tensors' bytes, which follow in this order with no gaps. Its size is a multiple of 64.
std::string safetensors_header(std::span<const TensorEntry> entries, const Metadata& metadata);

}  // namespace voxmill
