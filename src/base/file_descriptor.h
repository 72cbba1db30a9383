#pragma once

#include <unistd.h>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "base/step_progress.h"

namespace voxmill {

// Owns an open file. A negative number owns nothing.
class FileDescriptor {
 public:
  explicit FileDescriptor(int number = -1) : number_(number) {}
  FileDescriptor(FileDescriptor&& other) noexcept : number_(other.release()) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileDescriptor() {
    if (number_ >= 0) ::close(number_);
  }

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

// Makes processes take turns. It waits for the lock, and creates the file and its folders if need be.
class FileLock {
 public:
  // The observer hears of a wait over and over, and may end it by throwing.
  explicit FileLock(const std::filesystem::path& path, const StepObserver& observer = {});

 private:
  FileDescriptor file_;
};

// Those who write one hold to this, so that an endless source cannot fill the disk.
inline constexpr std::int64_t kMaxUnnamedGigabytes = 64;

// A name for messages: `what`, and where it is kept.
std::string in_temporary_folder(std::string_view what);

// A file in the temporary folder that ends with its last descriptor. Throws write_failed naming `name`.
FileDescriptor unnamed_file(std::string_view name);

}  // namespace voxmill
