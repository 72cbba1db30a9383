#include "base/checkpoint.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "base/error.h"
#include "base/json_text.h"
#include "base/pytorch_file.h"

namespace voxmill {
namespace {

// A shard's name becomes part of a path and of a URL.
bool is_shard_name(std::string_view name) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.'; };
  return name.size() <= 200 && name.ends_with(".safetensors") && std::ranges::all_of(name, is_plain);
}

// The shard of each tensor. As in transformers, a whole file comes before an index.
std::map<std::string, std::string> read_index(const std::filesystem::path& folder) {
  std::error_code ignored;
  if (exists(folder / kCheckpointWeights, ignored) || !exists(folder / kCheckpointIndex, ignored)) return {};
  const nlohmann::json index = read_model_json(folder / kCheckpointIndex);
  const auto map = index.find("weight_map");
  if (map == index.end() || !map->is_object() || map->empty()) {
    throw Error(ErrorCode::bad_model, "{} has no weight_map", kCheckpointIndex);
  }
  std::map<std::string, std::string> shards;
  for (const auto& [tensor, shard] : map->items()) {
    if (!shard.is_string() || !is_shard_name(shard.get<std::string>())) {
      throw Error(ErrorCode::bad_model,
                  "{} puts {:.200} in {:.200}, which is not the plain name of a .safetensors file", kCheckpointIndex,
                  tensor, shard.dump(-1, ' ', true));
    }
    shards[tensor] = shard.get<std::string>();
  }
  return shards;
}

std::vector<std::string> files_of(const std::map<std::string, std::string>& shards) {
  if (shards.empty()) return {kCheckpointWeights};
  std::set<std::string> names;
  for (const auto& [tensor, shard] : shards) names.insert(shard);
  return {names.begin(), names.end()};
}

}  // namespace

std::string bare_weights_in(const std::filesystem::path& folder) {
  std::error_code ignored;
  if (exists(folder / kCheckpointConfig, ignored)) return "";
  std::string found;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder, ignored)) {
    const std::string name = file.filename();
    if (!name.starts_with("campplus") || !(name.ends_with(".pt") || name.ends_with(".bin"))) continue;
    if (!found.empty()) throw Error(ErrorCode::bad_model, "it has both {} and {}; keep one", found, name);
    found = name;
  }
  return found;
}

std::vector<std::string> weight_files(const std::filesystem::path& folder) {
  const std::string bare = bare_weights_in(folder);
  return bare.empty() ? files_of(read_index(folder)) : std::vector{bare};
}

Checkpoint::Checkpoint(const std::filesystem::path& folder, const ComputedTensors* computed)
    : shards_(read_index(folder)), computed_(computed) {
  for (const std::string& name : weight_files(folder)) {
    if (name.ends_with(".safetensors")) {
      files_.try_emplace(name, Safetensors(folder / name));
    } else {
      files_.try_emplace(name, read_pytorch(ModelFile(folder / name)));
    }
  }
  for (const auto& [tensor, shard] : shards_) {
    if (!files_.at(shard).contains(tensor)) {
      throw Error(ErrorCode::bad_model, "{} has no tensor {:.200}, though {} puts it there", shard, tensor,
                  kCheckpointIndex);
    }
  }
}

void Checkpoint::expect_floats(const std::string& tensor, const std::vector<std::int64_t>& shape) const {
  if (!is_computed(tensor)) file_of(tensor).expect_floats(tensor, shape);
}

std::vector<float> Checkpoint::read_floats(const std::string& tensor, const std::vector<std::int64_t>& shape) const {
  return is_computed(tensor) ? computed_->at(tensor) : file_of(tensor).read_floats(tensor, shape);
}

bool Checkpoint::contains(const std::string& tensor) const {
  return shards_.empty() ? file_of(tensor).contains(tensor) : shards_.contains(tensor);
}

const TensorFile& Checkpoint::file_of(const std::string& tensor) const {
  if (shards_.empty()) return files_.begin()->second;
  const auto found = shards_.find(tensor);
  if (found == shards_.end()) throw Error(ErrorCode::bad_model, "{} has no tensor {}", kCheckpointIndex, tensor);
  return files_.at(found->second);
}

}  // namespace voxmill
