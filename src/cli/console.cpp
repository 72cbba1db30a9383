#include "cli/console.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/atomic_file.h"
#include "jobs/printable.h"

namespace voxmill {
namespace {

// A log that cannot be written is no reason to lose transcripts.
void write_to_standard_error(std::string_view bytes) { std::fwrite(bytes.data(), 1, bytes.size(), stderr); }

// The last column stays free: a line that wraps cannot be overwritten.
std::size_t status_width() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col - 1 : 79;
}

}  // namespace

Console::Console()
    : shows_status_(::isatty(STDERR_FILENO) != 0),
      output_shares_terminal_(shows_status_ && ::isatty(STDOUT_FILENO) != 0) {}

Console::~Console() { write_to_standard_error(erasure()); }

void Console::set_status(std::string_view text) {
  if (!shows_status_) return;
  const std::lock_guard lock(mutex_);
  std::string status = printable(text).substr(0, status_width());
  if (status == status_) return;
  write_to_standard_error(erasure() + status);
  status_ = std::move(status);
}

void Console::log(std::string_view message) {
  const std::lock_guard lock(mutex_);
  write_to_standard_error(fmt::format("{}voxmill: {}\n{}", erasure(), printable(message), status_));
}

void Console::print(std::string_view bytes) {
  std::unique_lock lock(mutex_, std::defer_lock);
  if (output_shares_terminal_) {
    lock.lock();
    write_to_standard_error(erasure());
  }
  write_all(STDOUT_FILENO, bytes, "standard output");
  if (output_shares_terminal_) write_to_standard_error(status_);
}

// Spaces work on every terminal, which escape sequences do not.
std::string Console::erasure() const {
  return status_.empty() ? "" : fmt::format("\r{:{}}\r", "", std::min(status_.size(), status_width()));
}

}  // namespace voxmill
