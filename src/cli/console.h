#pragma once

#include <chrono>
#include <mutex>
#include <string>
#include <string_view>

namespace voxmill {

// Standard output and standard error, with a status line that stays below both. Any thread may call it.
class Console {
 public:
  static constexpr std::chrono::milliseconds kRedrawInterval{200};

  Console();
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();

  // Whether standard error is a terminal.
  bool shows_status() const { return shows_status_; }

  // Replaces the status line, if there is a terminal to show it.
  void set_status(std::string_view text);

  // One line on standard error, after the program's name. Control characters in it are escaped.
  void log(std::string_view message);

  // Writes to standard output. Throws write_failed.
  void print(std::string_view bytes);

 private:
  std::string erasure() const;

  const bool shows_status_;
  const bool output_shares_terminal_;
  std::mutex mutex_;
  std::string status_;
};

}  // namespace voxmill
