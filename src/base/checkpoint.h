#pragma once

#include <map>

#include "base/checkpoint_files.h"
#include "base/safetensors.h"

namespace voxmill {

// The tensors of a checkpoint folder, in one file or in shards. Opening it reads only the headers, and checks them
// against the index. Failures throw bad_model.
class Checkpoint {
 public:
  explicit Checkpoint(const std::filesystem::path& folder);

  bool contains(const std::string& tensor) const;
  const Safetensors& file_of(const std::string& tensor) const;

 private:
  std::map<std::string, Safetensors> files_;
  std::map<std::string, std::string> shards_;  // by tensor; empty if there is one file
};

}  // namespace voxmill
