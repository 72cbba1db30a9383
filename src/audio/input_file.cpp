#include "audio/input_file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <limits>
#include <vector>

#include "base/atomic_file.h"
#include "base/error.h"
#include "base/file_descriptor.h"

namespace voxmill {
namespace {

Error empty_file_error() { return {ErrorCode::empty_file, "is empty (0 bytes)"}; }

FileDescriptor owned(int descriptor) {
  if (descriptor < 0) throw path_error(errno);
  return FileDescriptor(descriptor);
}

std::string spool_name() { return in_temporary_folder("a copy of the piped input"); }

std::size_t read_pipe(int pipe, std::span<char> bytes) {
  for (;;) {
    const ssize_t count = ::read(pipe, bytes.data(), bytes.size());
    if (count >= 0) return static_cast<std::size_t>(count);
    if (errno == EAGAIN) {
      // The program that started this one may have left the pipe non-blocking.
      pollfd readable{.fd = pipe, .events = POLLIN};
      ::poll(&readable, 1, -1);
    } else if (errno != EINTR) {
      throw path_error(errno);
    }
  }
}

}  // namespace

FileDescriptor InputFile::open(const std::filesystem::path& path) {
  return owned(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
}

FileDescriptor InputFile::share(int descriptor) { return owned(::fcntl(descriptor, F_DUPFD_CLOEXEC, 0)); }

InputFile::InputFile(FileDescriptor file) : file_(std::move(file)) {
  struct stat status {};
  if (::fstat(file_.get(), &status) != 0) throw path_error(errno);
  if (S_ISDIR(status.st_mode)) throw path_error(EISDIR);
  if (S_ISREG(status.st_mode)) {
    first_ = std::clamp<std::int64_t>(::lseek(file_.get(), 0, SEEK_CUR), 0, status.st_size);
    size_ = status.st_size - first_;
  } else {
    if (::isatty(file_.get()) != 0) throw Error(ErrorCode::unreadable, "is a terminal; pipe audio in, or name a file");
    pipe_ = std::exchange(file_, unnamed_file(spool_name()));
    spool_until(1);
  }
  if (size_ == 0) throw empty_file_error();
}

InputFile::InputFile(std::shared_ptr<const std::string> bytes)
    : memory_(std::move(bytes)), size_(std::ssize(*memory_)) {
  if (size_ == 0) throw empty_file_error();
}

InputFile InputFile::duplicate() const {
  InputFile copy;
  copy.memory_ = memory_;
  if (file_) copy.file_ = share(file_.get());
  copy.first_ = first_;
  copy.size_ = size_;
  return copy;
}

std::size_t InputFile::read_at(std::int64_t position, std::span<char> bytes) {
  const auto wanted = static_cast<std::int64_t>(bytes.size());
  if (position > std::numeric_limits<std::int64_t>::max() - wanted - origin_) return 0;
  position += origin_;
  spool_until(position + wanted);
  const std::int64_t available = std::min(wanted, size_ - position);
  if (memory_) return available > 0 ? memory_->copy(bytes.data(), available, position) : 0;
  std::int64_t filled = 0;
  while (filled < available) {
    const ssize_t count = ::pread(file_.get(), bytes.data() + filled, available - filled, first_ + position + filled);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw path_error(errno);
    if (count > 0) filled += count;
  }
  return static_cast<std::size_t>(filled);
}

std::string InputFile::bytes_at(std::int64_t position, std::size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(read_at(position, bytes));
  return bytes;
}

std::int64_t InputFile::size() {
  spool_until(std::numeric_limits<std::int64_t>::max());
  return size_ - origin_;
}

void InputFile::spool_until(std::int64_t size) {
  if (!pipe_) return;
  const std::string name = spool_name();
  std::vector<char> buffer(1 << 16);
  while (size_ < size) {
    const std::size_t count = read_pipe(pipe_.get(), buffer);
    if (count == 0) {
      pipe_ = FileDescriptor();
      return;
    }
    write_all(file_.get(), {buffer.data(), count}, name);
    size_ += static_cast<std::int64_t>(count);
    if (size_ > kMaxUnnamedGigabytes * 1'000'000'000) {
      throw Error(ErrorCode::limit_exceeded, "is over {} GB, the limit for a pipe; name it as a file",
                  kMaxUnnamedGigabytes);
    }
  }
}

}  // namespace voxmill
