#include "base/unnamed_file.h"

#include <fcntl.h>

#include <cerrno>
#include <cstdlib>

#include "base/error.h"

namespace voxmill {
namespace {

std::string temporary_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

}  // namespace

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
