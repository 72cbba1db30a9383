#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace voxmill::nemo {

inline constexpr const char* kModelConfig = "model_config.yaml";

struct TranslatedConfig {
  nlohmann::json model;     // config.json
  nlohmann::json features;  // preprocessor_config.json
  std::string tokenizer;    // the archive's member
};

// Throws bad_model for any setting under which NeMo would compute something else than voxmill.
TranslatedConfig translate_config(const nlohmann::json& config);

}  // namespace voxmill::nemo
