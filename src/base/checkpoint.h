#pragma once

// The files of a checkpoint, as transformers lays them out. Failures throw bad_model.

#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/safetensors.h"

namespace voxmill {

inline constexpr const char* kCheckpointConfig = "config.json";
inline constexpr const char* kCheckpointGeneration = "generation_config.json";
inline constexpr const char* kCheckpointProcessor = "processor_config.json";
inline constexpr const char* kCheckpointOlderProcessor = "preprocessor_config.json";
inline constexpr const char* kCheckpointTokenizer = "tokenizer.json";
inline constexpr const char* kCheckpointWeights = "model.safetensors";
inline constexpr const char* kCheckpointIndex = "model.safetensors.index.json";

// All but the weights. A model need not have every one.
inline constexpr std::array kCheckpointSmallFiles = {kCheckpointConfig,    kCheckpointGeneration,
                                                     kCheckpointProcessor, kCheckpointOlderProcessor,
                                                     kCheckpointTokenizer, kCheckpointIndex};

// CAM++ is published as one PyTorch file, with no config.json. Its name, or nothing if the folder is of another kind.
std::string bare_weights_in(const std::filesystem::path& folder);

// That file, or model.safetensors, or else the shards that the index names, in order. They need not exist.
std::vector<std::string> weight_files(const std::filesystem::path& folder);

using ComputedTensors = std::map<std::string, std::vector<float>>;

// The tensors of a checkpoint folder, in one file or in shards. Opening it reads only the headers, and checks them
// against the index. Failures throw bad_model.
class Checkpoint {
 public:
  // `computed` may be null, or has further tensors, which must outlive it.
  explicit Checkpoint(const std::filesystem::path& folder, const ComputedTensors* computed = nullptr);

  // As those of TensorFile.
  void expect_floats(const std::string& tensor, const std::vector<std::int64_t>& shape) const;
  std::vector<float> read_floats(const std::string& tensor, const std::vector<std::int64_t>& shape) const;

  bool contains(const std::string& tensor) const;
  const TensorFile& file_of(const std::string& tensor) const;

 private:
  bool is_computed(const std::string& tensor) const { return computed_ != nullptr && computed_->contains(tensor); }

  std::map<std::string, TensorFile> files_;
  std::map<std::string, std::string> shards_;  // by tensor; empty if there is one file
  const ComputedTensors* computed_;
};

}  // namespace voxmill
