#pragma once

#include <iconv.h>

#include <cstdint>
#include <deque>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/file_descriptor.h"

namespace voxmill {

// The lines of a file or a pipe in UTF-8, or in UTF-16 with a byte-order mark. They end in LF, CRLF or CR.
// Errors give the cause and the cure, and leave naming the file to the caller.
class TextFile {
 public:
  static constexpr std::size_t kMaxLineBytes = std::size_t{16} << 20;

  explicit TextFile(const std::filesystem::path& path);

  // The start of the text, before any line is looked at.
  std::string_view head() const { return text_; }

  // All of it, in place of its lines. None if it is longer.
  std::optional<std::string> whole(std::size_t most_bytes);

  // The line that many ahead, or null past the end. Of a longer one it keeps kMaxLineBytes and one byte.
  const std::string* peek(std::size_t ahead = 0);
  void skip(std::size_t lines = 1);

  // Of the line that peek() gives, from 1.
  std::size_t line_number() const { return line_number_; }

 private:
  bool read_bytes();
  bool refill();
  void decode();
  bool read_line(std::string& line);

  FileDescriptor file_;
  std::optional<std::int64_t> bytes_left_;  // of the size that a regular file had when it was opened
  std::unique_ptr<void, int (*)(iconv_t)> utf16_{nullptr, iconv_close};
  std::string undecoded_;
  std::string text_;
  std::size_t position_ = 0;  // in text_
  bool is_after_carriage_return_ = false;
  std::deque<std::string> lines_;
  std::size_t line_number_ = 1;
};

}  // namespace voxmill
