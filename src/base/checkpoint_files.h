#pragma once

// The files of a checkpoint, as transformers lays them out. Failures throw bad_model.

#include <array>
#include <filesystem>
#include <string>
#include <vector>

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

// model.safetensors, or else the shards that the index names, in order. They need not exist.
std::vector<std::string> weight_files(const std::filesystem::path& folder);

}  // namespace voxmill
