#include "transcriber/model_source.h"

#include <algorithm>
#include <chrono>
#include <functional>

#include "backends/cpu/cpu_backend.h"
#include "base/error.h"
#include "base/file_descriptor.h"
#include "hub/file_hash.h"
#include "hub/model_cache.h"
#include "models/catalog.h"
#include "models/known_models.h"
#include "models/speaker_model.h"
#include "models/token_classifier.h"
#include "nemo/import.h"

namespace voxmill {
namespace {

namespace fs = std::filesystem;

struct FoundCheckpoint {
  fs::path folder;
  std::string name;
  std::string revision;  // empty for a folder outside the cache
  fs::path compiled_folder;
};

struct DeviceChoice {
  const Device& device;
  Precision precision;
  CompileOptions options;
  std::string cache_key;
  Replication wanted;
};

DeviceChoice checked_target(const ModelOptions& options) {
  const auto one_of = [](const auto& items, const auto& name) {
    std::string text = "auto";
    for (const auto& item : items) text += fmt::format("{}{}", &item == &items.back() ? " or " : ", ", name(item));
    return text;
  };
  const Device* device = device_named(options.device);
  if (device == nullptr) {
    throw Error(ErrorCode::no_device, "this voxmill has no device '{}'; use {}", options.device,
                one_of(all_devices(), [](const Device* each) { return each->name; }));
  }
  const std::optional<Precision> precision =
      options.precision == "auto" ? device->precisions.front() : device->precision_named(options.precision);
  if (!precision) {
    throw Error(ErrorCode::usage, "{} has no precision '{}'; use {}", device->title, options.precision,
                one_of(device->precisions, [](Precision each) { return name_of(each); }));
  }
  chosen_kernels();
  return {*device, *precision, options.compile, device->cache_key(options.compile)};
}

template <typename Action>
auto naming_the_model(const ModelOptions& options, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    throw naming_model(error, options.model);
  }
}

bool is_compiled_file(const std::string& model) {
  std::error_code ignored;
  return fs::exists(model, ignored) && !fs::is_directory(model, ignored) && !nemo::has_archive_name(model);
}

FoundCheckpoint find_checkpoint(const std::string& model, const StepObserver& observer) {
  const ModelCache cache(ModelCache::default_root());
  if (std::error_code ignored; fs::is_directory(model, ignored)) {
    const fs::path folder = fs::canonical(model);
    return {folder, folder.filename(), "", cache.compiled_folder_for(folder)};
  }
  if (std::error_code ignored; nemo::has_archive_name(model) && fs::exists(model, ignored)) {
    return {cache.import_archive(model, observer), fs::path(model).filename(), "", cache.compiled_folder_for(model)};
  }
  const std::string name = full_model_name(model);
  if (!is_hub_name(name) || model.ends_with(".safetensors") || model.ends_with(".voxmill") ||
      nemo::has_archive_name(model)) {
    throw Error(ErrorCode::bad_model, "there is no such file or folder, and a Hub name has the form OWNER/MODEL");
  }
  static_assert(kSpeakerWeights.model == kDefaultSpeakerModel);
  const bool is_pinned =
      name == kSpeakerWeights.model || name == fmt::format("{}@{}", kSpeakerWeights.model, kSpeakerWeights.commit());
  const Snapshot snapshot =
      is_pinned ? cache.fetch(kSpeakerWeights, observer, {}) : cache.fetch(name, files_needed, observer);
  return {snapshot.checkpoint_folder, snapshot.name, snapshot.revision, snapshot.compiled_folder};
}

// A folder has no commit, so its revision is the start of its weights' SHA-256, or the sum of those of its shards.
ModelIdentity identity_of(const FoundCheckpoint& checkpoint, const DeviceChoice& target, const StepObserver& observer) {
  if (!checkpoint.revision.empty()) return {checkpoint.name, checkpoint.revision, target.precision, &target.device};
  open_checkpoint(checkpoint.folder, target.device)({});  // to refuse a bad one before the slow part

  const std::vector<std::string> names = weight_files(checkpoint.folder);
  StepProgress progress{.step = "reading the checkpoint"};
  for (const std::string& name : names) progress.total_bytes += ModelFile(checkpoint.folder / name).size();
  std::uint64_t sum = 0;
  for (const std::string& name : names) {
    const auto on_progress = [&, before = progress.done_bytes](std::uint64_t done) {
      progress.done_bytes = before + done;
      if (observer) observer(progress);
    };
    sum += std::stoull(hash_file(checkpoint.folder / name, HashKind::sha256, on_progress).substr(0, 12), nullptr, 16);
  }
  return {checkpoint.name, fmt::format("{:012x}", sum & 0xFFFF'FFFF'FFFF), target.precision, &target.device};
}

// Some may not exist.
std::vector<std::string> files_of(const fs::path& folder) {
  std::vector<std::string> names = weight_files(folder);
  names.insert(names.end(), kCheckpointSmallFiles.begin(), kCheckpointSmallFiles.end());
  for (const std::string& name : files_needed(folder / kCheckpointConfig)) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

// Changes whenever a file that is compiled does.
std::size_t stamp_of(const fs::path& folder) {
  std::string facts;
  for (const std::string& name : files_of(folder)) {
    std::error_code ignored;
    facts += fmt::format("{} {};", fs::file_size(folder / name, ignored),
                         fs::last_write_time(folder / name, ignored).time_since_epoch().count());
  }
  return std::hash<std::string>()(facts);
}

void compile_for(DeviceChoice target, const FoundCheckpoint& checkpoint, const ModelIdentity& identity,
                 const fs::path& output, const StepObserver& observer, const FittedForm* form = nullptr) {
  target.options.module_cache = ModelCache(ModelCache::default_root()).neff_folder();
  compile_checkpoint(checkpoint.folder, identity, output, observer, target.options, form);
}

FoundCheckpoint find_to_compile(const ModelOptions& options, const fs::path& output, const StepObserver& observer) {
  if (is_compiled_file(options.model)) {
    throw Error(ErrorCode::bad_model, "it is a file; compile needs a checkpoint folder, a .nemo file or a Hub name");
  }
  if (std::error_code ignored; nemo::has_archive_name(output) && !fs::is_directory(output, ignored)) {
    throw Error(ErrorCode::usage, "{} would be taken for NeMo's; choose another output", output.string());
  }
  FoundCheckpoint checkpoint = find_checkpoint(options.model, observer);
  for (const std::string& name : files_of(checkpoint.folder)) {
    if (std::error_code ignored;
        fs::equivalent(output, checkpoint.folder / name, ignored) ||
        (fs::is_regular_file(output, ignored) && fs::equivalent(output, options.model, ignored))) {
      throw Error(ErrorCode::usage, "{} is part of the checkpoint; choose another output", output.string());
    }
  }
  return checkpoint;
}

LoadedModel load_for(const DeviceChoice& target, const fs::path& path, Damage damage = Damage::refuse) {
  return load_compiled(path, target.device, damage, target.wanted);
}

LoadedModel load_through_cache(const FoundCheckpoint& checkpoint, const DeviceChoice& target,
                               const StepObserver& observer) {
  const std::string kind =
      fmt::format("{}-{}-v{}", target.cache_key, name_of(target.precision), kCompiledFormatVersion);
  const std::string stamp = checkpoint.revision.empty() ? fmt::format("-{:016x}", stamp_of(checkpoint.folder)) : "";
  const fs::path path = checkpoint.compiled_folder / (kind + stamp + ".safetensors");
  const auto load_if_whole = [&]() -> std::optional<LoadedModel> {
    try {
      return load_for(target, path);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::bad_model) throw;
      return std::nullopt;
    }
  };
  if (auto loaded = load_if_whole()) return *std::move(loaded);

  const FileLock lock(checkpoint.compiled_folder / (kind + ".lock"), observer);
  if (auto loaded = load_if_whole()) return *std::move(loaded);
  compile_for(target, checkpoint, identity_of(checkpoint, target, observer), path, observer);
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(checkpoint.compiled_folder, ignored)) {
    const bool is_outdated = file != path && file.filename().string().starts_with(kind + "-");
    if (is_outdated && file.extension() == path.extension()) fs::remove(file, ignored);
  }
  return load_for(target, path);
}

template <typename Kind>
LoadedModel load_side_model(const std::string& name, const ModelOptions& main, const StepObserver& observer) {
  ModelOptions own{name};
  if (main.precision == name_of(Precision::float32) && !is_compiled_file(name)) own.precision = main.precision;
  LoadedModel loaded = load_model(own, observer);
  if (!loaded.network->is<Kind>()) throw naming_model({ErrorCode::bad_model, "it is not {}", Kind::kKind}, name);
  return loaded;
}

Error not_fetched(std::string_view purpose, std::string_view model, std::string_view kind) {
  return {
      ErrorCode::bad_model,
      "{} need a model of their own, and beside a compiled model nothing is downloaded; make it with 'voxmill compile "
      "{} -o FILE'; give it with --{}-model FILE",
      purpose, model, kind};
}

}  // namespace

LoadedModel load_model(const ModelOptions& options, const StepObserver& observer, Replication wanted, Damage damage) {
  DeviceChoice target = checked_target(options);
  target.wanted = wanted;
  target.device.find();  // to refuse before a download
  return naming_the_model(options, [&] {
    if (!is_compiled_file(options.model)) {
      return load_through_cache(find_checkpoint(options.model, observer), target, observer);
    }
    LoadedModel loaded = load_for(target, options.model, damage);
    if (options.precision != "auto" && target.precision != loaded.identity.precision) {
      throw Error(ErrorCode::bad_model, "it was compiled for {}; leave out --precision, or compile it for {}",
                  name_of(loaded.identity.precision), name_of(target.precision));
    }
    return loaded;
  });
}

LoadedModel load_speaker_model(const ModelOptions& options, const StepObserver& observer, const std::stop_token& stop) {
  fs::path path = options.speaker_model;
  std::error_code ignored;
  if (path.empty() || (!fs::exists(path, ignored) && full_model_name(options.speaker_model) == kDefaultSpeakerModel)) {
    const ModelCache cache(ModelCache::default_root());
    if (is_compiled_file(options.model) && !cache.find(kSpeakerWeights))
      throw not_fetched("speakers", "campplus", "speaker");
    cache.fetch(kSpeakerWeights, observer, stop);
    return load_side_model<SpeakerModel>(std::string(kDefaultSpeakerModel), options, observer);
  }
  if (const fs::path folder = fs::absolute(path).parent_path();
      is_compiled_file(path) && bare_weights_in(folder) == path.filename())
    path = folder;
  if (!is_compiled_file(path) && bare_weights_in(path).empty()) {
    throw Error(ErrorCode::bad_model, "{} is not a speaker model: give a compiled file, or a folder with {}",
                options.speaker_model, kSpeakerWeights.name);
  }
  return load_side_model<SpeakerModel>(path, options, observer);
}

LoadedModel load_name_model(const ModelOptions& options, const StepObserver& observer) {
  const std::string name = options.name_model.empty() ? kDefaultNameModel : options.name_model;
  if (std::error_code ignored; is_compiled_file(options.model) && !fs::exists(name, ignored) && is_hub_name(name) &&
                               !ModelCache(ModelCache::default_root()).has(name, files_needed))
    throw not_fetched("names and places", name, "name");
  return load_side_model<TokenClassifier>(name, options, observer);
}

ModelAndCheckpoint load_with_checkpoint(const ModelOptions& options, std::string checkpoint,
                                        const StepObserver& observer) {
  LoadedModel loaded = load_model(options, observer, {1, Capacity::kMostChunks}, Damage::tolerate);
  if (!loaded.identity.fit.empty()) {
    throw Error(
        ErrorCode::usage,
        "{} is fitted, so no checkpoint has its layers; verify the published model, and measure this one with eval",
        options.model);
  }
  if (checkpoint.empty() && !is_compiled_file(options.model)) checkpoint = options.model;
  if (checkpoint.empty()) {
    checkpoint = fmt::format("{}@{}", loaded.identity.name, loaded.identity.revision);
    if (!is_hub_name(checkpoint)) {
      throw Error(ErrorCode::usage, "{} was compiled from a checkpoint named {}; give that with --checkpoint",
                  options.model, loaded.identity.name);
    }
  }
  if (is_compiled_file(checkpoint)) {
    throw Error(ErrorCode::usage, "{} is a file; a checkpoint is a folder, a .nemo file or a Hub name", checkpoint);
  }
  return {std::move(loaded),
          naming_the_model({checkpoint}, [&] { return find_checkpoint(checkpoint, observer).folder; })};
}

std::string prepare_model(const ModelOptions& options, const StepObserver& observer) {
  return load_model(options, observer).identity.label();
}

fs::path checkpoint_to_compile(const ModelOptions& options, const fs::path& output, const StepObserver& observer) {
  checked_target(options);
  return naming_the_model(options, [&] { return find_to_compile(options, output, observer).folder; });
}

std::string compile_model(const ModelOptions& options, const fs::path& output, const StepObserver& observer,
                          const FittedForm* form) {
  const DeviceChoice target = checked_target(options);
  return naming_the_model(options, [&] {
    const FoundCheckpoint checkpoint = find_to_compile(options, output, observer);
    ModelIdentity identity = identity_of(checkpoint, target, observer);
    if (form != nullptr) identity.fit = form->id;
    // A link such as /dev/stdout is written through, not replaced.
    std::error_code not_a_link;
    const bool is_link = fs::is_symlink(output, not_a_link) && fs::is_regular_file(output, not_a_link);
    compile_for(target, checkpoint, identity, is_link ? fs::canonical(output) : output, observer, form);
    return identity.label();
  });
}

void emit_model(const ModelOptions& options, const fs::path& folder, const StepObserver& observer) {
  const DeviceChoice target = checked_target(options);
  naming_the_model(options, [&] {
    const NetworkMaker make = open_checkpoint(find_to_compile(options, folder, observer).folder, target.device);
    target.device.emit(make, target.precision, target.options, folder, observer);
  });
}

std::string instruction_set_in_use() { return chosen_kernels().name; }

}  // namespace voxmill
