#include "hub/partial_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>

#include "base/atomic_file.h"
#include "base/error.h"

namespace voxmill {
namespace {

constexpr std::string_view kCure = "make room, or set VOXMILL_CACHE to another folder";

}  // namespace

PartialFile::PartialFile(std::filesystem::path final_path)
    : final_path_(std::move(final_path)), path_(final_path_.native() + ".part") {
  std::error_code error;
  std::filesystem::create_directories(path_.parent_path(), error);
  if (error) fail(error.value());
  file_ = FileDescriptor(::open(path_.c_str(), O_CREAT | O_WRONLY | O_APPEND | O_CLOEXEC, 0666));
  struct stat status {};
  if (!file_ || ::fstat(file_.get(), &status) != 0) fail(errno);
  size_ = status.st_size;
}

PartialFile::~PartialFile() {
  if (size_ == 0) ::unlink(path_.c_str());
}

void PartialFile::check_room(std::uint64_t final_size) const {
  std::error_code error;
  const std::filesystem::space_info space = std::filesystem::space(path_, error);
  // Some network file systems report no size at all.
  if (error || space.capacity == 0 || final_size - size_ <= space.free) return;
  throw Error(ErrorCode::write_failed, "cannot write {}: it needs {} MB more and the disk has {} MB free; {}",
              final_path_.native(), (final_size - size_) / 1'000'000 + 1, space.available / 1'000'000, kCure);
}

void PartialFile::append(std::string_view bytes) {
  try {
    write_all(file_.get(), bytes, final_path_.native());
  } catch (const Error& error) {
    throw Error(error.code(), "{}; {}", error.what(), kCure);
  }
  size_ += bytes.size();
}

void PartialFile::clear() {
  if (::ftruncate(file_.get(), 0) != 0) fail(errno);
  size_ = 0;
}

void PartialFile::commit() {
  if (::fdatasync(file_.get()) != 0 || ::rename(path_.c_str(), final_path_.c_str()) != 0) fail(errno);
}

void PartialFile::fail(int number) const {
  throw Error(ErrorCode::write_failed, "cannot write {}: {}; {}", final_path_.native(), describe_errno(number), kCure);
}

}  // namespace voxmill
