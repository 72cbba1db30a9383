#include "jobs/folder.h"

#include <sys/stat.h>

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "jobs/input.h"
#include "jobs/manifest.h"
#include "jobs/paths.h"

namespace voxmill {
namespace {

namespace fs = std::filesystem;

class FolderWalk {
 public:
  FolderWalk(const fs::path& root, const FolderSearch& options, const InputVisitor& visit, SkippedFiles& skipped)
      : raw_(options.raw), visit_(visit), skipped_(skipped) {
    std::error_code ignored;
    canonical_root_ = fs::canonical(root, ignored);
    mark_searched(root);
    if (options.output_folder && mark_searched(*options.output_folder)) output_folder_ = options.output_folder;
  }

  // Returns whether to go on.
  bool search(const fs::path& folder, const fs::path& name_below_root) {
    std::vector<std::string> names;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
      names.push_back(entry->path().filename());
    }
    if (error && !report(failed_input(folder, path_error(error.value())))) return false;
    std::sort(names.begin(), names.end());
    return std::all_of(names.begin(), names.end(),
                       [&](const std::string& name) { return take(folder / name, name_below_root / name); });
  }

  bool found_any() const { return found_any_; }

 private:
  bool take(const fs::path& path, const fs::path& name_below_root) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (fs::is_directory(status)) {
      if (leads_back(path)) return true;
      if (mark_searched(path)) return search(path, name_below_root);
      if (output_folder_ && fs::equivalent(path, *output_folder_, error)) {
        skip_recordings_in(path);
        output_folder_.reset();
      }
      return true;
    }
    // What cannot be examined, such as a link to nowhere, may stand for a folder of recordings.
    std::error_code ignored;
    if (error == std::errc::permission_denied || error == std::errc::filename_too_long ||
        (error && !has_media_name(path) && fs::is_symlink(path, ignored))) {
      return report(failed_input(path, path_error(error.value())));
    }
    // Opening a pipe or a device could wait for ever.
    if (fs::is_other(status) || !is_recording(path)) {
      skipped_.add(path);
      return true;
    }
    Input input = file_input(path, path);
    input.output_name = name_below_root;
    return report(std::move(input));
  }

  // Any bytes pass for bare samples, so a hidden file, such as .DS_Store, must have a header.
  bool is_recording(const fs::path& path) const {
    if (has_media_name(path)) return true;
    if (is_manifest_name(path)) return false;
    return may_be_recording(path, path.filename().native().starts_with('.') ? std::nullopt : raw_);
  }

  void skip_recordings_in(const fs::path& folder) {
    std::error_code error;
    fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
    for (; !error && entry != end(entry); entry.increment(error)) {
      if (std::error_code ignored; has_media_name(entry->path()) && !entry->is_directory(ignored)) skipped_.add(*entry);
    }
  }

  // Such a link's files are found under their own names, or were not asked for.
  bool leads_back(const fs::path& path) const {
    std::error_code error;
    if (!fs::is_symlink(path, error)) return false;
    const fs::path target = fs::canonical(path, error);
    return !error && (is_within(target, canonical_root_) || is_within(canonical_root_, target));
  }

  // Returns whether the folder is new.
  bool mark_searched(const fs::path& folder) {
    struct stat status {};
    return ::stat(folder.c_str(), &status) != 0 || searched_.emplace(status.st_dev, status.st_ino).second;
  }

  bool report(Input input) {
    found_any_ = true;
    return visit_(std::move(input));
  }

  const std::optional<RawFormat>& raw_;
  const InputVisitor& visit_;
  SkippedFiles& skipped_;
  fs::path canonical_root_;
  std::optional<fs::path> output_folder_;  // until its recordings are counted
  std::set<std::pair<dev_t, ino_t>> searched_;
  bool found_any_ = false;
};

}  // namespace

void SkippedFiles::add(const fs::path& path) {
  constexpr std::size_t kMostKinds = 20;
  constexpr std::size_t kNamesOfAKind = 3;
  ++count;
  const std::string extension = lower_case_extension(path);
  Kind& kind = kinds[kinds.size() < kMostKinds || kinds.contains(extension) ? extension : ""];
  if (++kind.count <= kNamesOfAKind) kind.first_names.push_back(path);
}

void visit_folder(const fs::path& folder, const FolderSearch& options, const InputVisitor& visit,
                  SkippedFiles& skipped) {
  FolderWalk walk(folder, options, visit, skipped);
  walk.search(folder, {});
  if (walk.found_any()) return;
  visit(failed_input(
      folder, Error(ErrorCode::not_found, "the folder has no audio or video; for bare samples, give --encoding")));
}

}  // namespace voxmill
