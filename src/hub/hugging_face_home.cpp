#include "hub/hugging_face_home.h"

#include <fstream>

#include "base/ascii.h"

namespace voxmill {
namespace {

namespace fs = std::filesystem;

fs::path path_in(const char* variable, const fs::path& otherwise) {
  const std::string value = environment_value(variable);
  if (value.starts_with("~/")) return environment_value("HOME") + value.substr(1);
  return value.empty() ? otherwise : fs::path(value);
}

fs::path hugging_face_home() {
  return path_in("HF_HOME", path_in("XDG_CACHE_HOME", environment_value("HOME") + "/.cache") / "huggingface");
}

bool is_switched_on(const char* variable) {
  return is_among(ascii_lower_case(environment_value(variable)), "1 on yes true");
}

std::string first_word_in(const fs::path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

}  // namespace

std::string hub_token() {
  std::string token = environment_value("HF_TOKEN");
  if (!token.empty() || is_switched_on("HF_HUB_DISABLE_IMPLICIT_TOKEN")) return token;
  return first_word_in(path_in("HF_TOKEN_PATH", hugging_face_home() / "token"));
}

bool is_hub_offline() { return is_switched_on("HF_HUB_OFFLINE"); }

HuggingFaceCache::HuggingFaceCache(const std::string& model_name)
    : folder_(path_in("HF_HUB_CACHE", path_in("HUGGINGFACE_HUB_CACHE", hugging_face_home() / "hub")) /
              ("models--" + model_name).replace(std::string_view("models--").size() + model_name.find('/'), 1, "--")) {}

std::string HuggingFaceCache::resolve(const HubName& model) const {
  const std::string commit = is_commit(model.revision)
                                 ? model.revision
                                 : first_word_in(folder_ / "refs" / (model.revision.empty() ? "main" : model.revision));
  std::error_code ignored;
  return is_commit(commit) && fs::is_directory(snapshot(commit), ignored) ? commit : "";
}

bool HuggingFaceCache::knows_of(const std::string& commit, const std::string& file) const {
  std::error_code ignored;
  return fs::exists(snapshot(commit) / file, ignored) || fs::exists(folder_ / ".no_exist" / commit / file, ignored);
}

// A hard link outlasts the cleaning of that cache. If a symbolic one comes to lead nowhere, the file is downloaded.
bool HuggingFaceCache::lend(const std::string& commit, const std::string& file, const fs::path& folder) const {
  std::error_code error;
  const fs::path blob = fs::canonical(snapshot(commit) / file, error);
  if (error || !std::ifstream(blob)) return false;
  fs::create_directories(folder, error);
  fs::remove(folder / file, error);
  fs::create_hard_link(blob, folder / file, error);
  if (error) fs::create_symlink(blob, folder / file, error);
  return !error;
}

}  // namespace voxmill
