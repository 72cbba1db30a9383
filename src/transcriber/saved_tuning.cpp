#include "transcriber/saved_tuning.h"

#include <algorithm>
#include <cctype>

#include "base/atomic_file.h"
#include "base/cores.h"
#include "base/json_text.h"
#include "compiler/compiled_model.h"
#include "hub/model_cache.h"
#include "models/settings.h"
#include "transcriber/device_notes.h"

namespace voxmill {
namespace {

constexpr int kFormatVersion = 1;

std::string as_file_name(std::string text) {
  constexpr std::size_t kLongest = 160;
  std::ranges::replace_if(
      text, [](unsigned char c) { return c >= 0x80 || (std::isalnum(c) == 0 && c != '.'); }, '-');
  return text.substr(text.size() - std::min(text.size(), kLongest));
}

// Whether AMX runs is decided anew at each start, and a CPU that has it may have been tuned without.
std::string tuned_instruction_set() {
  return instruction_set_in_use() == "amx" ? "avx512-vnni" : instruction_set_in_use();
}

// Machines of several kinds may share a cache.
std::filesystem::path path_for(const LoadedModel& model) {
  const std::string machine = model.gpus.empty()
                                  ? fmt::format("{}-{}-{}", cpu_name(), tuned_instruction_set(), usable_cores())
                                  : fmt::format("{}-{}", device_text(model.gpus), model.identity.device->name);
  return ModelCache(ModelCache::default_root()).tuning_folder() / as_file_name(machine) /
         (as_file_name(model.identity.label()) + ".json");
}

// Written and read again, so that a name that is not UTF-8 is as it would be in the file.
nlohmann::json header_for(const LoadedModel& model) {
  nlohmann::json header{
      {"format", "voxmill-tuning"}, {"format_version", kFormatVersion}, {"model", model.identity.label()}};
  if (model.gpus.empty()) {
    header.update({{"cpu", cpu_name()}, {"cores", usable_cores()}, {"instruction_set", tuned_instruction_set()}});
  } else {
    header.update({{"device", model.identity.device->name}, {"gpus", device_text(model.gpus)}});
  }
  return nlohmann::json::parse(json_text(header));
}

EngineOptions read_tuning(const std::filesystem::path& path, const LoadedModel& model) {
  const nlohmann::json content = read_model_json(path);
  const Settings file(content, "the file");
  const nlohmann::json header = header_for(model);
  for (const auto& [key, value] : header.items()) {
    if (!file.has(key) || content[key] != value) throw Error(ErrorCode::usage, "its {} is not {}", key, value.dump());
  }
  const Settings saved = file.section("settings");
  if (!model.gpus.empty()) {
    int batch_size = saved.integer("batch_size", 1, EngineOptions::kMaxBatchSize);
    // Then the memory that was free at the time chose it, and no measurement did.
    if (batch_size == file.integer("largest_batch_size", 1, EngineOptions::kMaxBatchSize)) {
      batch_size = std::max(batch_size, model.wanted_chunks);
    }
    return {.replicas = saved.integer("replicas", 1, kMostTunedReplicasPerGpu * model.gpu_count()),
            .batch_size = batch_size};
  }
  return {saved.integer("replicas", 1, usable_cores()),
          saved.integer("threads", 1, EngineOptions::kMaxThreads),
          saved.integer("batch_size", 1, EngineOptions::kMaxBatchSize),
          {saved.integer("tile_rows", 1, KernelVariant::kMostTileRows),
           saved.integer("slab_rows", 1, KernelVariant::kMostSlabRows),
           saved.integer("prefetch_blocks", 0, KernelVariant::kMostPrefetchBlocks)}};
}

}  // namespace

std::vector<std::pair<const char*, int>> settings_that_count(const EngineOptions& settings, bool is_on_gpu) {
  if (is_on_gpu) return {{"replicas", settings.replicas}, {"batch_size", settings.batch_size}};
  const auto all = named_values(settings);
  return {all.begin(), all.end()};
}

bool has_saved_tuning(const LoadedModel& model) {
  try {
    read_tuning(path_for(model), model);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::filesystem::path save_tuning(const LoadedModel& model, const EngineOptions& settings) {
  nlohmann::json content = header_for(model);
  for (const auto& [name, value] : settings_that_count(settings, !model.gpus.empty())) {
    content["settings"][name] = value;
  }
  if (!model.gpus.empty()) content["largest_batch_size"] = model.network->limits().chunks;
  std::filesystem::path path = path_for(model);
  AtomicFile file(path);
  file.write(content.dump(2) + '\n');
  file.commit();
  return path;
}

std::string apply_saved_tuning(const LoadedModel& model, EngineOptions& options) {
  std::filesystem::path path;
  EngineOptions saved;
  try {
    path = path_for(model);
    if (std::error_code ignored; !std::filesystem::exists(path, ignored)) return "";
    saved = read_tuning(path, model);
  } catch (const Error& error) {
    // A compiled file runs even where there is no place for a cache.
    if (path.empty()) return "";
    return fmt::format("warning: ignoring the tuning in {}: {}; run voxmill tune again, or delete it", path.string(),
                       error.what());
  }
  if (options.replicas != 0 || (options.threads != 0 && model.gpus.empty())) saved.replicas = options.replicas;
  if (options.replicas != 0 || options.threads != 0) saved.threads = options.threads;
  if (options.batch_size != 0) saved.batch_size = options.batch_size;
  options = saved;
  return fmt::format("using the tuning in {}", path.string());
}

LoadedModel load_tuned(const std::function<LoadedModel(Replication)>& load, EngineOptions& options, std::string& note) {
  const Replication asked{options.replicas, options.batch_size};
  LoadedModel loaded = load(asked);
  note = apply_saved_tuning(loaded, options);
  const Replication tuned{options.replicas, options.batch_size};
  if (loaded.gpus.empty() || tuned == asked) return loaded;
  loaded.backend = nullptr;
  return load(tuned);
}

}  // namespace voxmill
