#include "base/atomic_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <random>

#include "base/error.h"

namespace voxmill {
namespace {

[[noreturn]] void fail(std::string_view name, int number) {
  throw Error(ErrorCode::write_failed, "cannot write {}: {}", name, describe_errno(number));
}

std::filesystem::path folder_of(const std::filesystem::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

// Not built on the final name, which may already be as long as a name can be.
std::filesystem::path temporary_beside(const std::filesystem::path& path) {
  std::random_device random;
  return folder_of(path) / fmt::format(".voxmill-{:08x}{:08x}.part", random(), random());
}

}  // namespace

void write_all(int descriptor, std::string_view bytes, std::string_view name) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail(name, errno);
    if (written > 0) bytes.remove_prefix(static_cast<size_t>(written));
  }
}

AtomicFile::AtomicFile(std::filesystem::path path, mode_t mode) : path_(std::move(path)) {
  std::error_code error;
  // Renaming would put a plain file in the place of a device or a pipe.
  const std::filesystem::file_status present = std::filesystem::status(path_, error);
  if (is_directory(present)) fail(path_.native(), EISDIR);
  if (is_other(present))
    throw Error(ErrorCode::write_failed, "cannot write {}: it is not a regular file", path_.native());
  std::filesystem::create_directories(folder_of(path_), error);
  if (error) fail(path_.native(), error.value());

  // A file with no name vanishes if the process is killed. Network file systems lack them.
  if (::access("/proc/self/fd", X_OK) == 0) {
    file_ = FileDescriptor(::open(folder_of(path_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
  }
  if (file_) return;
  temporary_ = temporary_beside(path_);
  file_ = FileDescriptor(::open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode));
  if (!file_) fail(path_.native(), errno);
}

AtomicFile::~AtomicFile() {
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void AtomicFile::keep_to_group(gid_t group) {
  struct stat status {};
  if (::fstat(file_.get(), &status) != 0) fail(path_.native(), errno);
  if (status.st_gid == group || ::fchown(file_.get(), status.st_uid, group) == 0) return;
  ::fchmod(file_.get(), status.st_mode & S_IRWXU);  // a file system with no modes refuses
}

void AtomicFile::write(std::string_view bytes) { write_all(file_.get(), bytes, path_.native()); }

void AtomicFile::commit(Rival rival) {
  if (::fdatasync(file_.get()) != 0) fail(path_.native(), errno);
  if (temporary_.empty()) {
    const auto link_as = [self = fmt::format("/proc/self/fd/{}", file_.get())](const std::filesystem::path& name) {
      return ::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
    };
    // A new file never has another name, which a kill would leave behind.
    if (link_as(path_) || (errno == EEXIST && rival == Rival::keep)) return;
    temporary_ = temporary_beside(path_);
    if (!link_as(temporary_)) fail(path_.native(), errno);
  }
  if (rival == Rival::keep && ::access(path_.c_str(), F_OK) == 0) return;
  if (::close(file_.release()) != 0 || ::rename(temporary_.c_str(), path_.c_str()) != 0) fail(path_.native(), errno);
  temporary_.clear();
}

}  // namespace voxmill
