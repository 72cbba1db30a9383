#include "base/mapping.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <cerrno>
#include <new>

#include "base/error.h"

namespace voxmill {

Mapping::Mapping(std::size_t bytes, int protection, int flags, int descriptor, int advice) {
  if (bytes == 0) return;
  void* address = ::mmap(nullptr, bytes, protection, flags, descriptor, 0);
  if (address == MAP_FAILED) throw std::bad_alloc();
  data_ = static_cast<std::byte*>(address);
  size_ = bytes;
  // Only advice. Huge pages spare the kernels many misses of the address cache, but are committed whole.
  ::madvise(address, bytes, advice);
}

Mapping& Mapping::operator=(Mapping&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  return *this;
}

Mapping::~Mapping() {
  if (data_ != nullptr) ::munmap(data_, size_);
}

Mapping Mapping::of_file(int descriptor, std::size_t bytes) {
  return {bytes, PROT_READ, MAP_PRIVATE, descriptor, MADV_HUGEPAGE};
}

Mapping Mapping::of_zeros(std::size_t bytes) {
  return {bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, MADV_HUGEPAGE};
}

Mapping Mapping::of_sparse_zeros(std::size_t bytes) {
  return {bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, MADV_NOHUGEPAGE};
}

// Without O_NONBLOCK, opening a pipe would wait for a writer.
ModelFile::ModelFile(const std::filesystem::path& path)
    : name_(path.filename()), file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  struct stat status {};
  if (!file_ || ::fstat(file_.get(), &status) != 0) {
    throw Error(ErrorCode::bad_model, "{} cannot be opened: {}", name_, describe_errno(errno));
  }
  if (!S_ISREG(status.st_mode)) throw Error(ErrorCode::bad_model, "{} is not a regular file", name_);
  size_ = status.st_size;
}

void ModelFile::read(std::uint64_t offset, void* to, std::size_t bytes) const {
  if (!file_ && carried_.copy(static_cast<char*>(to), bytes, offset) == bytes) return;
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t count =
        ::pread(file_.get(), static_cast<char*>(to) + done, bytes - done, static_cast<off_t>(offset + done));
    if (count == 0) throw Error(ErrorCode::bad_model, "{} is cut short", name_);
    if (count > 0) {
      done += count;
    } else if (errno != EINTR) {
      throw Error(ErrorCode::bad_model, "{} cannot be read: {}", name_, describe_errno(errno));
    }
  }
}

}  // namespace voxmill
