#pragma once

#include <filesystem>

#include "base/file_descriptor.h"

namespace voxmill {

// Makes processes take turns. It waits for the lock, and creates the file and its folders if need be.
class FileLock {
 public:
  explicit FileLock(const std::filesystem::path& path);

 private:
  FileDescriptor file_;
};

}  // namespace voxmill
