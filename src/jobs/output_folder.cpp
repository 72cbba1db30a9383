#include "jobs/output_folder.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <fstream>
#include <optional>
#include <sstream>

#include "base/error.h"
#include "jobs/paths.h"

namespace voxmill {
namespace {

namespace fs = std::filesystem;

// The part of `path` that does not exist yet is taken as it is written.
fs::path resolve(const fs::path& path) {
  std::error_code error;
  fs::path resolved = fs::weakly_canonical(fs::absolute(path), error);
  if (error) throw Error(ErrorCode::write_failed, "cannot write to {}: {}", path.native(), error.message());
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

}  // namespace

OutputFolder::OutputFolder(fs::path folder) : folder_(std::move(folder)) {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (!error && ::access(folder_.c_str(), W_OK | X_OK) != 0) error.assign(errno, std::generic_category());
  // Space may come free, so a full disk fails inputs one by one.
  if (error && error.value() != ENOSPC && error.value() != EDQUOT) {
    throw Error(ErrorCode::usage, "cannot write to the output folder {}: {}; choose another with --output-dir",
                folder_.native(), error.message());
  }
  canonical_folder_ = resolve(folder_);
  longest_name_ = ::pathconf(folder_.c_str(), _PC_NAME_MAX);
}

void OutputFolder::protect(const fs::path& file) {
  std::error_code error;
  const fs::path real = fs::canonical(file, error);
  if (!error && is_within(real, canonical_folder_)) owners_.emplace(real.lexically_relative(canonical_folder_), file);
}

fs::path OutputFolder::reserve(const std::string& name) {
  fs::path path = folder_ / name;
  if (std::error_code ignored; fs::is_symlink(path, ignored)) {
    throw Error(ErrorCode::usage, "{} is a link, where voxmill keeps its own records; remove it", path.native());
  }
  owners_.emplace(name, "voxmill's own records");
  return path;
}

std::string OutputFolder::claim(const std::string& name, std::string_view extension, const std::string& owner) {
  if (name.size() >= PATH_MAX) {
    throw Error(ErrorCode::limit_exceeded, R"(the output's name has {} bytes; give the row a short "id")", name.size());
  }
  const fs::path stem = confine(name);
  if (stem.empty()) {
    throw Error(ErrorCode::bad_manifest_row, R"("{}" cannot name a file; give the row another "id")", name);
  }
  std::string relative = fmt::format("{}.{}", stem.native(), extension);
  for (const fs::path& part : fs::path(relative)) {
    if (part.native().size() <= longest_name_) continue;
    throw Error(
        ErrorCode::limit_exceeded,
        R"(its output's name would have {} bytes, and the limit is {}; shorten the recording's name, or give it an "id" in a manifest)",
        part.native().size(), longest_name_);
  }
  if (const std::string* rival = rival_for(relative)) {
    throw Error(
        ErrorCode::name_collision,
        R"(its output {} collides with that of {}; name a folder above both, or give each an "id" in a manifest)",
        path_of(relative).native(), *rival);
  }
  owners_.emplace(relative, owner);
  return relative;
}

const std::string* OutputFolder::rival_for(const std::string& name) const {
  for (std::size_t size = name.size(); size != std::string::npos; size = name.rfind('/', size - 1)) {
    if (const auto found = owners_.find(name.substr(0, size)); found != owners_.end()) return &found->second;
  }
  const std::string as_folder = name + '/';
  const auto below = owners_.lower_bound(as_folder);
  return below != owners_.end() && below->first.starts_with(as_folder) ? &below->second : nullptr;
}

void OutputFolder::write(const std::string& claimed, std::string_view bytes, const fs::path& recording,
                         AtomicFile::Rival rival) const {
  write(
      claimed, [bytes](AtomicFile& file) { file.write(bytes); }, recording, rival);
}

void OutputFolder::write(const std::string& claimed, const Writer& writer, const fs::path& recording,
                         AtomicFile::Rival rival) const {
  const fs::path file = path_of(claimed);
  if (!is_within(resolve(file.parent_path()), canonical_folder_)) {
    throw Error(ErrorCode::write_failed, "cannot write {}: a link leads out of the output folder; remove the link",
                file.native());
  }
  mode_t mode = 0666;
  std::optional<gid_t> only_group;
  for (const fs::path& model : {file, recording}) {
    struct stat status {};
    if (::stat(model.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    if ((status.st_mode & S_IRGRP) == 0) mode &= ~S_IRWXG;
    if ((status.st_mode & S_IROTH) != 0) continue;
    mode &= ~S_IRWXO;
    only_group = status.st_gid;
  }
  AtomicFile output(file, mode);
  if (only_group) output.keep_to_group(*only_group);
  writer(output);
  output.commit(rival);
}

std::string OutputFolder::read(const std::string& claimed) const {
  std::ostringstream bytes;
  bytes << std::ifstream(path_of(claimed), std::ios::binary).rdbuf();
  return std::move(bytes).str();
}

}  // namespace voxmill
