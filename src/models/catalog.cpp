#include "models/catalog.h"

#include "base/error.h"
#include "base/json_text.h"
#include "models/parakeet/config.h"
#include "models/parakeet/model.h"
#include "models/settings.h"

namespace voxmill {
namespace {

Settings supported_config(const nlohmann::json& json) {
  Settings config(json, kCheckpointConfig);
  if (config.text("model_type") != "parakeet_tdt") config.refuse("model_type", "\"parakeet_tdt\"");
  return config;
}

nlohmann::json read_feature_settings(const std::filesystem::path& folder) {
  std::error_code ignored;
  if (exists(folder / kCheckpointProcessor, ignored) || !exists(folder / kCheckpointOlderProcessor, ignored)) {
    nlohmann::json processor = read_model_json(folder / kCheckpointProcessor);
    if (processor.contains("feature_extractor")) return processor["feature_extractor"];
  }
  return read_model_json(folder / kCheckpointOlderProcessor);
}

}  // namespace

void check_supported(const std::filesystem::path& config) { supported_config(read_model_json(config)); }

std::string describe_checkpoint(const std::filesystem::path& folder) {
  const nlohmann::json config = read_model_json(folder / kCheckpointConfig);
  const int size = supported_config(config).integer("vocab_size", 2, parakeet::kMaxVocabulary);
  return nlohmann::json{{"config", config},
                        {"features", read_feature_settings(folder)},
                        {"pieces", parakeet::pieces_of(read_model_json(folder / kCheckpointTokenizer), size)}}
      .dump();
}

std::unique_ptr<SpeechModel> build_model(const std::string& description, const Safetensors* weights) {
  const nlohmann::json parts = parse_model_json(description, "its description");
  try {
    return parakeet::make_model(parakeet::read_config(supported_config(parts.at("config")),
                                                      Settings(parts.at("features"), kCheckpointProcessor)),
                                parts.at("pieces").get<std::vector<std::string>>(), Module(weights));
  } catch (const nlohmann::json::exception&) {
    throw Error(ErrorCode::bad_model, "its description is damaged");
  }
}

}  // namespace voxmill
