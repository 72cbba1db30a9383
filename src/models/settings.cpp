#include "models/settings.h"

#include <algorithm>

#include "base/checkpoint.h"
#include "base/error.h"
#include "base/json_text.h"

namespace voxmill {
namespace {

bool is_within(const nlohmann::json& value, double least, double most) {
  return value.is_number() && value.get<double>() >= least && value.get<double>() <= most;
}

}  // namespace

Settings::Settings(const nlohmann::json& object, std::string file) : object_(object), file_(std::move(file)) {
  if (!object.is_object()) throw Error(ErrorCode::bad_model, "{} does not hold a JSON object", file_);
}

const nlohmann::json& Settings::at(const std::string& key) const {
  if (!has(key)) throw Error(ErrorCode::bad_model, "{} has no {}", file_, key);
  return object_[key];
}

void Settings::refuse(const std::string& key, const std::string& needed) const {
  const std::string found = at(key).dump(-1, ' ', true);
  throw Error(ErrorCode::bad_model, "{} in {} is {:.80}, but voxmill needs {}", key, file_, found, needed);
}

Settings Settings::section(const std::string& key) const {
  if (!at(key).is_object()) refuse(key, "an object");
  return {at(key), file_};
}

int Settings::integer(const std::string& key, int least, int most) const {
  if (!at(key).is_number_integer() || !is_within(at(key), least, most)) {
    refuse(key, least == most ? std::to_string(least) : fmt::format("a whole number from {} to {}", least, most));
  }
  return at(key).get<int>();
}

std::vector<int> Settings::integers(const std::string& key, int least, int most) const {
  const nlohmann::json& list = at(key);
  const auto fits = [&](const nlohmann::json& value) {
    return value.is_number_integer() && is_within(value, least, most);
  };
  if (!list.is_array() || list.empty() || !std::all_of(list.begin(), list.end(), fits)) {
    refuse(key, fmt::format("a list of whole numbers from {} to {}", least, most));
  }
  return list.get<std::vector<int>>();
}

double Settings::number(const std::string& key, double least, double most) const {
  if (!is_within(at(key), least, most)) refuse(key, fmt::format("a number from {} to {}", least, most));
  return at(key).get<double>();
}

bool Settings::flag(const std::string& key, bool otherwise) const {
  if (!has(key)) return otherwise;
  if (!at(key).is_boolean()) refuse(key, "true or false");
  return at(key).get<bool>();
}

std::string Settings::text(const std::string& key) const {
  if (!at(key).is_string()) refuse(key, "text");
  return at(key).get<std::string>();
}

void Settings::expect(const std::string& key, const nlohmann::json& value) const {
  if (has(key) && at(key) != value) refuse(key, value.dump());
}

nlohmann::json read_feature_settings(const std::filesystem::path& folder) {
  std::error_code ignored;
  if (exists(folder / kCheckpointProcessor, ignored) || !exists(folder / kCheckpointOlderProcessor, ignored)) {
    nlohmann::json processor = read_model_json(folder / kCheckpointProcessor);
    if (processor.contains("feature_extractor")) return processor["feature_extractor"];
  }
  return read_model_json(folder / kCheckpointOlderProcessor);
}

}  // namespace voxmill
