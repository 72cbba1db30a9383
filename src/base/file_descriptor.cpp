#include "base/file_descriptor.h"

#include <fcntl.h>
#include <sys/file.h>
#include <cerrno>
#include <cstdlib>
#include <thread>

#include "base/error.h"

namespace voxmill {
namespace {

std::string temporary_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

}  // namespace

FileLock::FileLock(const std::filesystem::path& path, const StepObserver& observer) {
  const auto failure = [&](int number) {
    return Error(ErrorCode::write_failed, "cannot lock {}: {}; set VOXMILL_CACHE to a folder that you can write to",
                 path.native(), describe_errno(number));
  };
  std::error_code error;
  std::filesystem::create_directories(path.parent_path(), error);
  if (error) throw failure(error.value());
  file_ = FileDescriptor(::open(path.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666));
  if (!file_) throw failure(errno);
  while (::flock(file_.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EINTR && errno != EWOULDBLOCK) throw failure(errno);
    if (observer) observer({.step = "waiting for another process that prepares this model"});
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

std::string in_temporary_folder(std::string_view what) {
  return fmt::format("{} in {} (set by TMPDIR)", what, temporary_folder());
}

FileDescriptor unnamed_file(std::string_view name) {
  std::string path = temporary_folder() + "/voxmill-XXXXXX";
  FileDescriptor file(::mkostemp(path.data(), O_CLOEXEC));
  if (!file) throw Error(ErrorCode::write_failed, "cannot write {}: {}", name, describe_errno(errno));
  ::unlink(path.c_str());
  return file;
}

}  // namespace voxmill
