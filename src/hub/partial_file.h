#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "base/file_descriptor.h"

namespace voxmill {

// A file that grows, across runs, under another name than its final one. Failures throw write_failed.
class PartialFile {
 public:
  // Creates the folders above `final_path`, and keeps what an earlier run wrote.
  explicit PartialFile(std::filesystem::path final_path);
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;
  ~PartialFile();

  const std::filesystem::path& path() const { return path_; }
  std::uint64_t size() const { return size_; }

  // Throws unless the disk has room for the file to reach `final_size`.
  void check_room(std::uint64_t final_size) const;

  void append(std::string_view bytes);
  void clear();
  void commit();

 private:
  [[noreturn]] void fail(int number) const;

  std::filesystem::path final_path_;
  std::filesystem::path path_;
  FileDescriptor file_;
  std::uint64_t size_ = 0;
};

}  // namespace voxmill
