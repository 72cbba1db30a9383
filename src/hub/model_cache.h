#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/step_progress.h"
#include "hub/model_scope.h"

namespace voxmill {

// One revision of a Hub model, whole and on disk.
struct Snapshot {
  std::string name;      // owner/model
  std::string revision;  // the commit
  std::filesystem::path checkpoint_folder;
  std::filesystem::path compiled_folder;  // where its compiled files belong; it may not exist yet
};

// What the cache holds of one revision of a Hub model, or of one checkpoint folder or .nemo file outside it.
struct CachedModel {
  std::string name;               // owner/model, or the folder's path
  std::string revision;           // the commit; empty for a folder
  std::vector<std::string> refs;  // the branches and tags that stand for it
  bool is_whole = true;           // false while a download is unfinished
  std::vector<std::filesystem::path> compiled_files;
  std::uint64_t bytes = 0;
};

// Sees a model's config.json before its weights are fetched, and names the other files that it needs, or throws to
// refuse it.
using FilesNeeded = std::function<std::vector<std::string>(const std::filesystem::path& config)>;

// Whether `text` has the form owner/model or owner/model@revision.
bool is_hub_name(std::string_view text);

class ModelCache {
 public:
  // VOXMILL_CACHE, or voxmill under the user's cache folder.
  static std::filesystem::path default_root();

  explicit ModelCache(std::filesystem::path root);

  // The cached snapshot, fetched first if there is none. A cached one opens no connection and writes nothing.
  Snapshot fetch(std::string_view hub_name, const FilesNeeded& needed, const StepObserver& observer) const;

  bool has(std::string_view hub_name, const FilesNeeded& needed) const;

  // The same for a model that is one file on ModelScope. The first never fetches.
  std::optional<Snapshot> find(const PinnedFile& file) const;
  Snapshot fetch(const PinnedFile& file, const StepObserver& observer, const std::stop_token& stop) const;

  // Where the compiled files of a checkpoint folder outside the cache belong.
  std::filesystem::path compiled_folder_for(const std::filesystem::path& checkpoint_folder) const;

  // The checkpoint that a .nemo file holds. It is imported again when the file has changed.
  std::filesystem::path import_archive(const std::filesystem::path& archive, const StepObserver& observer) const;

  std::filesystem::path tuning_folder() const;
  std::filesystem::path neff_folder() const;

  std::vector<CachedModel> list() const;

  // Both return what they removed. A name without a revision means all its revisions.
  std::vector<CachedModel> remove(std::string_view hub_name) const;
  std::vector<CachedModel> remove_compiled(const std::filesystem::path& checkpoint_folder) const;

 private:
  std::filesystem::path root_;
};

}  // namespace voxmill
