#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string_view>

#include "base/file_descriptor.h"

namespace voxmill {

// Writes all of `bytes`, or throws write_failed naming `name`.
void write_all(int descriptor, std::string_view bytes, std::string_view name);

// A file that has its final name only once it is whole and on disk. Failures throw write_failed.
class AtomicFile {
 public:
  // Creates the folders above `path`. The umask applies to `mode`.
  explicit AtomicFile(std::filesystem::path path, mode_t mode = 0666);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  // Gives the file to that group or, if that is not allowed, takes the permissions of its own group away.
  void keep_to_group(gid_t group);

  void write(std::string_view bytes);

  // For a writer that goes back to fill in a header. Returns the new position, as lseek does.
  std::int64_t seek(std::int64_t offset, int whence) { return ::lseek(file_.get(), offset, whence); }

  // What becomes of a file that has the name by then.
  enum class Rival { replace, keep };
  void commit(Rival rival = Rival::replace);

 private:
  std::filesystem::path path_;
  std::filesystem::path temporary_;  // empty while the file has no name
  FileDescriptor file_;
};

}  // namespace voxmill
