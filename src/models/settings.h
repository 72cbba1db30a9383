#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace voxmill {

// An object in a model's configuration. A value that is missing, mistyped or out of range throws bad_model.
class Settings {
 public:
  // `object` must outlive this.
  Settings(const nlohmann::json& object, std::string file);

  Settings section(const std::string& key) const;
  bool has(const std::string& key) const { return object_.contains(key); }

  int integer(const std::string& key, int least, int most) const;
  std::vector<int> integers(const std::string& key, int least, int most) const;
  double number(const std::string& key, double least, double most) const;
  bool flag(const std::string& key, bool otherwise) const;
  std::string text(const std::string& key) const;

  // For a setting of which only one value is supported. It may be absent.
  void expect(const std::string& key, const nlohmann::json& value) const;

  [[noreturn]] void refuse(const std::string& key, const std::string& needed) const;

 private:
  const nlohmann::json& at(const std::string& key) const;

  const nlohmann::json& object_;
  std::string file_;
};

// The feature extractor's settings, from whichever of a checkpoint's two files has them.
nlohmann::json read_feature_settings(const std::filesystem::path& folder);

}  // namespace voxmill
