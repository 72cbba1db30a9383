#include "hub/model_cache.h"

#include <algorithm>
#include <fstream>
#include <optional>

#include "base/ascii.h"
#include "base/atomic_file.h"
#include "base/checkpoint.h"
#include "base/error.h"
#include "base/file_descriptor.h"
#include "hub/hub_client.h"
#include "hub/hugging_face_home.h"
#include "nemo/import.h"

// Under the cache's root:
//   v1/hub/OWNER/MODEL/COMMIT/checkpoint/   the published files; NAME.part until its hash has been checked
//   v1/hub/OWNER/MODEL/COMMIT/compiled/
//   v1/hub/OWNER/MODEL/refs/REVISION        the commit that a branch or tag had when it was fetched
//   v1/folders/PATH/                        the compiled files of the checkpoint folder /PATH
//   v1/folders/PATH/imported/               the checkpoint that the .nemo file /PATH holds, and in `source` its stamp
//   v1/locks/OWNER/MODEL                    apart from the model, because removing a lock would break it

namespace voxmill {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLayout = "v1";
constexpr const char* kImported = "imported";
constexpr const char* kImportSource = "source";
constexpr std::size_t kShortestCommit = 7;

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

// In order. None if there is no such folder.
std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    entries.push_back(entry->path());
  }
  std::ranges::sort(entries);
  return entries;
}

std::uint64_t bytes_in(const fs::path& folder) {
  std::uint64_t bytes = 0;
  for (const fs::path& entry : entries_of(folder)) {
    std::error_code error;
    const std::uintmax_t size = fs::file_size(entry, error);
    if (!error) bytes += size;
  }
  return bytes;
}

std::vector<fs::path> compiled_files_in(const fs::path& folder) {
  std::vector<fs::path> files = entries_of(folder);
  std::erase_if(files, [](const fs::path& file) { return file.extension() != ".safetensors" || !is_file(file); });
  return files;
}

void erase(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (error) throw Error(ErrorCode::write_failed, "cannot remove {}: {}", path.native(), error.message());
}

void erase_if_empty(const fs::path& folder) { ::rmdir(folder.c_str()); }

// The processor's settings may be in either of two files.
bool has_file(const fs::path& checkpoint, const std::string& name) {
  return is_file(checkpoint / name) ||
         (name == kCheckpointOlderProcessor && is_file(checkpoint / kCheckpointProcessor));
}

std::vector<std::string> files_of(const fs::path& checkpoint, const FilesNeeded& needed) {
  std::vector<std::string> names = needed ? needed(checkpoint / kCheckpointConfig) : std::vector<std::string>();
  std::ranges::copy(weight_files(checkpoint), std::back_inserter(names));
  return names;
}

// The weights are fetched last, so with them come whichever optional files the model has.
bool is_whole(const fs::path& checkpoint, const FilesNeeded& needed = {}) {
  const auto has = [&](const std::string& name) { return has_file(checkpoint, name); };
  try {
    if (!bare_weights_in(checkpoint).empty()) return true;
    return has(kCheckpointConfig) && std::ranges::all_of(files_of(checkpoint, needed), has);
  } catch (const Error&) {
    return false;
  }
}

std::string commit_in(const fs::path& ref) {
  std::string commit;
  std::ifstream(ref) >> commit;
  return is_commit(commit) ? commit : "";
}

// All that the cache holds of one model.
class ModelFolder {
 public:
  ModelFolder(const fs::path& root, std::string name) : name_(std::move(name)), path_(root / kLayout / "hub" / name_) {}

  fs::path refs() const { return path_ / "refs"; }

  Snapshot snapshot(const std::string& commit) const {
    return {name_, commit, path_ / commit / "checkpoint", path_ / commit / "compiled"};
  }

  std::vector<std::string> commits() const {
    std::vector<std::string> commits;
    for (const fs::path& entry : entries_of(path_)) {
      if (is_commit(entry.filename().native())) commits.push_back(entry.filename());
    }
    return commits;
  }

  // The commit that a revision stands for here: as it was fetched, or by its first digits. Empty if there is none.
  std::string resolve(const HubName& model) const {
    if (std::string commit = commit_in(refs() / model.revision_segment()); !commit.empty()) return commit;
    if (model.revision.size() < kShortestCommit) return "";
    std::vector<std::string> matches = commits();
    std::erase_if(matches, [&](const std::string& commit) { return !commit.starts_with(model.revision); });
    return matches.size() == 1 ? matches.front() : "";
  }

  CachedModel describe(const std::string& commit) const {
    const Snapshot files = snapshot(commit);
    CachedModel model{.name = name_,
                      .revision = commit,
                      .is_whole = is_whole(files.checkpoint_folder),
                      .compiled_files = compiled_files_in(files.compiled_folder),
                      .bytes = bytes_in(files.checkpoint_folder) + bytes_in(files.compiled_folder)};
    for (const fs::path& ref : entries_of(refs())) {
      if (commit_in(ref) == commit) model.refs.push_back(revision_in_segment(ref.filename()));
    }
    return model;
  }

  void remove(const std::string& commit) const {
    for (const fs::path& ref : entries_of(refs())) {
      if (commit_in(ref) == commit) erase(ref);
    }
    erase(path_ / commit);
    erase_if_empty(refs());
    erase_if_empty(path_);
  }

 private:
  std::string name_;
  fs::path path_;
};

void lend_or_download(HubClient& hub, const HuggingFaceCache& lender, const HubFile& file, const fs::path& checkpoint) {
  const fs::path kept = lender.snapshot(file.commit) / file.name;
  const bool is_sound = std::ifstream(kept) && hash_file(kept, file.hash_kind, [](std::uint64_t) {}) == file.hash;
  if (!is_sound || !lender.lend(file.commit, file.name, checkpoint)) hub.download(file, checkpoint);
}

// Everything is looked up before the weights are fetched, so that a model that cannot run costs no long download.
void download_checkpoint(HubClient& hub, const HuggingFaceCache& lender, const HubFile& config,
                         const fs::path& checkpoint, const FilesNeeded& needed) {
  const auto lacks = [&](const std::string& name) { return !is_file(checkpoint / name); };
  if (lacks(config.name)) hub.download(config, checkpoint);
  if (needed) needed(checkpoint / config.name);
  const auto download_if_found = [&](const char* name) {
    if (const std::optional<HubFile> file = lacks(name) ? hub.find(name) : std::nullopt) {
      hub.download(*file, checkpoint);
    }
  };
  for (const char* name : {kCheckpointProcessor, kCheckpointOlderProcessor, kCheckpointGeneration}) {
    download_if_found(name);
  }
  if (lacks(kCheckpointWeights) && !hub.find(kCheckpointWeights)) download_if_found(kCheckpointIndex);

  std::vector<HubFile> files;
  for (const std::string& name : files_of(checkpoint, needed)) {
    if (!has_file(checkpoint, name)) files.push_back(hub.require(name));
  }
  for (const HubFile& file : files) lend_or_download(hub, lender, file, checkpoint);
}

void download_archive(HubClient& hub, const HuggingFaceCache& lender, const HubFile& archive,
                      const fs::path& checkpoint, const StepObserver& observer) {
  if (is_whole(checkpoint)) return;
  try {
    if (!is_file(checkpoint / archive.name)) lend_or_download(hub, lender, archive, checkpoint);
    nemo::import_archive(checkpoint / archive.name, checkpoint, observer);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::bad_model) erase(checkpoint.parent_path());
    throw;
  }
  erase(checkpoint / archive.name);
}

// Hugging Face's tools fetch only the files that they need, and a Whisper model is of no use without this one.
bool has_all_files(const HuggingFaceCache& lender, const std::string& commit, const FilesNeeded& needed) {
  return is_whole(lender.snapshot(commit), needed) &&
         (lender.knows_of(commit, kCheckpointGeneration) || is_hub_offline());
}

bool borrow(const HuggingFaceCache& lender, const Snapshot& snapshot, const FilesNeeded& needed) {
  const auto lend = [&](const std::string& name) {
    return has_file(snapshot.checkpoint_folder, name) ||
           lender.lend(snapshot.revision, name, snapshot.checkpoint_folder);
  };
  std::ranges::for_each(kCheckpointSmallFiles, lend);
  return std::ranges::all_of(files_of(snapshot.checkpoint_folder, needed), lend);
}

void note_commit(const fs::path& ref, const HubName& model, const std::string& commit) {
  if (model.revision == commit) return;
  AtomicFile file(ref);
  file.write(commit + "\n");
  file.commit();
}

bool has_import(const fs::path& folder) { return is_file(folder / kImported / kImportSource); }

CachedModel describe_folder(const fs::path& folder, const fs::path& source) {
  return {.name = source,
          .compiled_files = compiled_files_in(folder),
          .bytes = bytes_in(folder) + (has_import(folder) ? bytes_in(folder / kImported) : 0)};
}

void list_folders(const fs::path& top, const fs::path& below, std::vector<CachedModel>& models) {
  const CachedModel model = describe_folder(top / below, "/" / below);
  if (!model.compiled_files.empty() || has_import(top / below)) models.push_back(model);
  if (has_import(top / below)) return;
  for (const fs::path& entry : entries_of(top / below)) {
    if (std::error_code ignored; !fs::is_symlink(entry, ignored)) list_folders(top, below / entry.filename(), models);
  }
}

HubName parse_name(std::string_view text) {
  if (std::optional<HubName> name = HubName::parse(text)) return *name;
  throw Error(ErrorCode::bad_model, "{} is not a model's name, which has the form OWNER/MODEL[@REVISION]", text);
}

}  // namespace

bool is_hub_name(std::string_view text) { return HubName::parse(text).has_value(); }

fs::path ModelCache::default_root() {
  if (std::string root = environment_value("VOXMILL_CACHE"); !root.empty()) return root;
  if (const fs::path caches = environment_value("XDG_CACHE_HOME"); caches.is_absolute()) return caches / "voxmill";
  if (const fs::path home = environment_value("HOME"); !home.empty()) return home / ".cache" / "voxmill";
  throw Error(ErrorCode::usage, "there is no folder for the cache, because HOME is not set; set VOXMILL_CACHE");
}

ModelCache::ModelCache(fs::path root) : root_(std::move(root)) {}

Snapshot ModelCache::fetch(std::string_view hub_name, const FilesNeeded& needed, const StepObserver& observer) const {
  HubName model = parse_name(hub_name);
  const ModelFolder folder(root_, model.name);
  const fs::path ref = folder.refs() / model.revision_segment();
  const std::string known = folder.resolve(model);
  if (!known.empty() && is_whole(folder.snapshot(known).checkpoint_folder, needed)) return folder.snapshot(known);

  const fs::path lock_file = root_ / kLayout / "locks" / model.name;
  const HuggingFaceCache lender(model.name);
  std::optional<HubClient> hub;
  HubFile first;
  try {
    hub.emplace(model, observer);
    if (!known.empty()) hub->pin(known);
    const std::optional<HubFile> found = hub->find_first(kCheckpointConfig, model.nemo_archive());
    if (!found) throw hub->lacks(kCheckpointConfig);
    first = *found;
  } catch (const Error& error) {
    // Only the Hub can tell whether that cache is sound and up to date, but without it the cache will do.
    const std::string commit = known.empty() ? lender.resolve(model) : known;
    if (error.code() != ErrorCode::download_failed || commit.empty()) throw;
    const fs::path archive = lender.snapshot(commit) / model.nemo_archive();
    const bool has_checkpoint = has_all_files(lender, commit, needed);
    if (!has_checkpoint && !is_file(archive)) throw;
    const FileLock lock(lock_file, observer);
    if (has_checkpoint && !borrow(lender, folder.snapshot(commit), needed)) throw;
    if (const fs::path own = folder.snapshot(commit).checkpoint_folder; !is_whole(own)) {
      nemo::import_archive(archive, own, observer);
    }
    note_commit(ref, model, commit);
    return folder.snapshot(commit);
  }
  Snapshot snapshot = folder.snapshot(first.commit);

  // A run that waited here finds its files already in place.
  const FileLock lock(lock_file, observer);
  const bool is_new = entries_of(snapshot.checkpoint_folder).empty();
  try {
    const fs::path& checkpoint = snapshot.checkpoint_folder;
    // Some of NeMo's models have a config.json, but no weights to go with it.
    std::optional<HubFile> archive = first.name == kCheckpointConfig ? std::nullopt : std::optional(first);
    try {
      if (!archive) download_checkpoint(*hub, lender, first, checkpoint, needed);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::bad_model) archive = hub->find(model.nemo_archive());
      if (!archive) throw;
    }
    if (archive) download_archive(*hub, lender, *archive, checkpoint, observer);
  } catch (const Error& error) {
    if (is_new && error.code() == ErrorCode::bad_model) folder.remove(first.commit);
    throw;
  }
  note_commit(ref, model, first.commit);
  return snapshot;
}

bool ModelCache::has(std::string_view hub_name, const FilesNeeded& needed) const {
  const HubName model = parse_name(hub_name);
  const ModelFolder folder(root_, model.name);
  const std::string known = folder.resolve(model);
  return !known.empty() && is_whole(folder.snapshot(known).checkpoint_folder, needed);
}

std::optional<Snapshot> ModelCache::find(const PinnedFile& file) const {
  const Snapshot snapshot = ModelFolder(root_, std::string(file.model)).snapshot(file.commit());
  return is_file(snapshot.checkpoint_folder / file.name) ? std::optional(snapshot) : std::nullopt;
}

Snapshot ModelCache::fetch(const PinnedFile& file, const StepObserver& observer, const std::stop_token& stop) const {
  Snapshot snapshot = ModelFolder(root_, std::string(file.model)).snapshot(file.commit());
  if (find(file)) return snapshot;
  const FileLock lock(root_ / kLayout / "locks" / file.model, observer);
  if (!find(file)) download_pinned(file, snapshot.checkpoint_folder, observer, stop);
  return snapshot;
}

fs::path ModelCache::compiled_folder_for(const fs::path& checkpoint_folder) const {
  std::error_code error;
  fs::path real = fs::absolute(checkpoint_folder, error);
  if (!error) real = fs::weakly_canonical(real, error);
  if (error) throw Error(ErrorCode::bad_model, "cannot read {}: {}", checkpoint_folder.native(), error.message());
  if (!real.has_filename()) real = real.parent_path();
  return root_ / kLayout / "folders" / real.relative_path();
}

fs::path ModelCache::import_archive(const fs::path& archive, const StepObserver& observer) const {
  fs::path folder = compiled_folder_for(archive) / kImported;
  std::error_code ignored;
  const std::string stamp = fmt::format("{}-{}", fs::file_size(archive, ignored),
                                        fs::last_write_time(archive, ignored).time_since_epoch().count());
  const auto is_current = [&] {
    std::string source;
    std::ifstream(folder / kImportSource) >> source;
    return source == stamp && is_whole(folder);
  };
  if (is_current()) return folder;
  const FileLock lock(folder.parent_path() / "import.lock", observer);
  if (is_current()) return folder;
  erase(folder);
  try {
    AtomicFile source(folder / kImportSource);
    source.write(stamp);
    source.commit();
    nemo::import_archive(archive, folder, observer);
  } catch (...) {
    fs::remove_all(folder, ignored);
    throw;
  }
  return folder;
}

fs::path ModelCache::tuning_folder() const { return root_ / kLayout / "tuning"; }

fs::path ModelCache::neff_folder() const { return root_ / kLayout / "neffs"; }

std::vector<CachedModel> ModelCache::list() const {
  std::vector<CachedModel> models;
  for (const fs::path& owner : entries_of(root_ / kLayout / "hub")) {
    for (const fs::path& model : entries_of(owner)) {
      const ModelFolder folder(root_, owner.filename() / model.filename());
      for (const std::string& commit : folder.commits()) models.push_back(folder.describe(commit));
    }
  }
  list_folders(root_ / kLayout / "folders", "", models);
  return models;
}

std::vector<CachedModel> ModelCache::remove(std::string_view hub_name) const {
  const HubName model = parse_name(hub_name);
  const ModelFolder folder(root_, model.name);
  if (folder.commits().empty()) return {};

  const FileLock lock(root_ / kLayout / "locks" / model.name);
  const std::string chosen = folder.resolve(model);
  std::vector<CachedModel> removed;
  for (const std::string& commit : folder.commits()) {
    if (!model.revision.empty() && commit != chosen) continue;
    removed.push_back(folder.describe(commit));
    folder.remove(commit);
  }
  return removed;
}

std::vector<CachedModel> ModelCache::remove_compiled(const fs::path& checkpoint_folder) const {
  const fs::path folder = compiled_folder_for(checkpoint_folder);
  const CachedModel model = describe_folder(folder, checkpoint_folder);
  if (model.compiled_files.empty() && !has_import(folder)) return {};
  if (has_import(folder)) erase(folder / kImported);
  for (const fs::path& file : model.compiled_files) erase(file);
  erase_if_empty(folder);
  return {model};
}

}  // namespace voxmill
