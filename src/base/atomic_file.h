#pragma once

#include <filesystem>
#include <string_view>

#include "base/file_descriptor.h"

namespace voxmill {

// Writes all of `bytes`, or throws write_failed naming `name`.
void write_all(int descriptor, std::string_view bytes, std::string_view name);

// A file that has its final name only once it is whole and on disk. Failures throw write_failed.
class AtomicFile {
 public:
  // Creates the folders above `path`.
  explicit AtomicFile(std::filesystem::path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path temporary_;  // empty while the file has no name
  FileDescriptor file_;
};

}  // namespace voxmill
