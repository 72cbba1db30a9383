#include "models/catalog.h"

#include <span>
#include "base/error.h"
#include "base/json_text.h"
#include "models/bert/model.h"
#include "models/campplus/model.h"
#include "models/parakeet/model.h"
#include "models/settings.h"
#include "models/whisper/model.h"

namespace voxmill {
namespace {

constexpr const char* kSpeechFiles[] = {kCheckpointOlderProcessor, kCheckpointTokenizer};

struct Family {
  std::string_view model_type;
  // An object with what `build` needs of the small files. The catalog adds config.json to it, as "config".
  nlohmann::json (*describe)(const std::filesystem::path& folder);
  std::unique_ptr<Network> (*build)(const nlohmann::json& description, const Module& root, Capacity capacity);
  std::span<const char* const> files = kSpeechFiles;
};

constexpr Family kFamilies[] = {
    {"parakeet_ctc", parakeet::describe, parakeet::build}, {"parakeet_rnnt", parakeet::describe, parakeet::build},
    {"parakeet_tdt", parakeet::describe, parakeet::build}, {"whisper", whisper::describe, whisper::build},
    {"bert", bert::describe, bert::build, bert::kFiles},   {"campplus", campplus::describe, campplus::build, {}},
};

const Family& family_of(const nlohmann::json& config) {
  const Settings settings(config, kCheckpointConfig);
  const std::string model_type = settings.text("model_type");
  std::string supported;
  for (const Family& family : kFamilies) {
    if (family.model_type == model_type) return family;
    supported += fmt::format("{}{}", supported.empty() ? "one of " : ", ", family.model_type);
  }
  settings.refuse("model_type", supported);
}

nlohmann::json config_in(const std::filesystem::path& folder) {
  if (!bare_weights_in(folder).empty()) return {{"model_type", "campplus"}};
  return read_model_json(folder / kCheckpointConfig);
}

}  // namespace

std::vector<std::string> files_needed(const std::filesystem::path& config) {
  const auto files = family_of(config_in(config.parent_path())).files;
  return {files.begin(), files.end()};
}

std::string describe_checkpoint(const std::filesystem::path& folder, const Fit* fit) {
  const nlohmann::json config = config_in(folder);
  nlohmann::json description = family_of(config).describe(folder);
  description["config"] = config;
  if (fit != nullptr) description[kFitPrefix] = json_of(*fit);
  return json_text(description);
}

std::unique_ptr<Network> build_model(const std::string& description, const Checkpoint* weights, Capacity capacity) {
  const nlohmann::json parts = parse_model_json(description, "its description");
  try {
    return family_of(parts.at("config")).build(parts, Module(weights), capacity);
  } catch (const nlohmann::json::exception&) {
    throw Error(ErrorCode::bad_model, "its description is damaged");
  }
}

}  // namespace voxmill
