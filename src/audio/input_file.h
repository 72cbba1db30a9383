#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "base/file_descriptor.h"

namespace voxmill {

// The bytes of an input, to be read in any order. A pipe is copied to an unnamed temporary file as far as it is read,
// so that it decodes exactly as a file would.
class InputFile {
 public:
  static FileDescriptor open(const std::filesystem::path& path);
  static FileDescriptor share(int descriptor);

  // From where the descriptor stands.
  explicit InputFile(FileDescriptor file);
  explicit InputFile(std::shared_ptr<const std::string> bytes);

  // The same bytes for another thread. It must not be a pipe that has more to give.
  bool is_whole() const { return !pipe_; }
  InputFile duplicate() const;

  // Returns how many bytes it filled, which is fewer than all only at the end.
  std::size_t read_at(std::int64_t position, std::span<char> bytes);
  std::string bytes_at(std::int64_t position, std::size_t count);

  // Waits for the end of a pipe.
  std::int64_t size();

  // From now on, positions and the size count from this byte of the whole input.
  void set_origin(std::int64_t byte) { origin_ = byte; }
  std::int64_t origin() const { return origin_; }

 private:
  InputFile() = default;

  void spool_until(std::int64_t size);

  std::shared_ptr<const std::string> memory_;  // or else the file
  FileDescriptor file_;
  FileDescriptor pipe_;     // open while it has more to give
  std::int64_t first_ = 0;  // standard input may be a file that is partly read
  std::int64_t size_ = 0;
  std::int64_t origin_ = 0;
};

}  // namespace voxmill
