#include "base/model_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>

#include "base/error.h"

namespace voxmill {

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
