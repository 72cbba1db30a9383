#include "jobs/folder.h"

#include <sys/stat.h>

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "jobs/file_input.h"
#include "jobs/paths.h"

namespace voxmill {
namespace {

namespace fs = std::filesystem;

bool has_media_name(const fs::path& path) {
  static const std::set<std::string_view> extensions = {
      ".3g2",   ".3ga", ".3gp",   ".aac",  ".ac3",  ".aif",  ".aifc", ".aiff", ".al",   ".alaw", ".amr",
      ".ape",   ".asf", ".au",    ".avi",  ".awb",  ".bwf",  ".caf",  ".ds2",  ".dss",  ".dts",  ".dvf",
      ".eac3",  ".f4v", ".flac",  ".flv",  ".g722", ".g729", ".gsm",  ".m2ts", ".m4a",  ".m4b",  ".m4v",
      ".mka",   ".mkv", ".mov",   ".mp2",  ".mp3",  ".mp4",  ".mpeg", ".mpg",  ".mpga", ".msv",  ".mts",
      ".mulaw", ".mxf", ".oga",   ".ogg",  ".ogv",  ".opus", ".pcm",  ".ra",   ".raw",  ".rf64", ".rm",
      ".shn",   ".sln", ".sln16", ".snd",  ".sph",  ".spx",  ".ts",   ".tta",  ".ul",   ".ulaw", ".vob",
      ".voc",   ".w64", ".wav",   ".wave", ".weba", ".webm", ".wma",  ".wmv",  ".wv"};
  // On other systems' disks and in archives, macOS keeps the attributes of x.wav in ._x.wav.
  return extensions.contains(lower_case_extension(path)) && !path.filename().native().starts_with("._");
}

std::size_t count_recordings(const fs::path& folder) {
  std::size_t count = 0;
  std::error_code error;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
  for (; !error && entry != end(entry); entry.increment(error)) {
    if (std::error_code ignored; has_media_name(entry->path()) && !entry->is_directory(ignored)) ++count;
  }
  return count;
}

class FolderWalk {
 public:
  FolderWalk(const fs::path& root, const std::optional<fs::path>& output_folder, const InputVisitor& visit)
      : visit_(visit) {
    std::error_code ignored;
    canonical_root_ = fs::canonical(root, ignored);
    mark_searched(root);
    if (output_folder && mark_searched(*output_folder)) output_folder_ = output_folder;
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
  std::size_t skipped() const { return skipped_; }

 private:
  bool take(const fs::path& path, const fs::path& name_below_root) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (fs::is_directory(status)) {
      if (leads_back(path)) return true;
      if (mark_searched(path)) return search(path, name_below_root);
      if (output_folder_ && fs::equivalent(path, *output_folder_, error)) {
        skipped_ += count_recordings(path);
        output_folder_.reset();
      }
      return true;
    }
    // What cannot be examined may be a folder of recordings.
    if (error == std::errc::permission_denied || error == std::errc::filename_too_long) {
      return report(failed_input(path, path_error(error.value())));
    }
    // Opening a pipe or a device could wait for ever.
    if (!has_media_name(path) || fs::is_other(status)) {
      ++skipped_;
      return true;
    }
    Input input = file_input(path, path);
    input.output_name = name_below_root;
    return report(std::move(input));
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

  const InputVisitor& visit_;
  fs::path canonical_root_;
  std::optional<fs::path> output_folder_;  // until its recordings are counted
  std::set<std::pair<dev_t, ino_t>> searched_;
  std::size_t skipped_ = 0;
  bool found_any_ = false;
};

}  // namespace

std::size_t visit_folder(const fs::path& folder, const std::optional<fs::path>& output_folder,
                         const InputVisitor& visit) {
  FolderWalk walk(folder, output_folder, visit);
  walk.search(folder, {});
  if (!walk.found_any()) {
    visit(failed_input(folder, Error(ErrorCode::not_found,
                                     "the folder has no file with an audio or video extension; name other files one by "
                                     "one, or in a manifest")));
  }
  return walk.skipped();
}

}  // namespace voxmill
