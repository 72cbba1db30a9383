#pragma once

#include <fmt/format.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace voxmill {

// The names of these codes appear in users' output: add to them, never rename.
enum class ErrorCode {
  usage,
  bad_model,
  no_device,
  device_failed,
  download_failed,
  not_found,
  unreadable,
  empty_file,
  not_audio,
  playlist,
  limit_exceeded,
  bad_manifest_row,
  name_collision,
  write_failed,
  unsupported,
  cancelled,
  out_of_memory,
  internal,
};

std::string_view name_of(ErrorCode code);

// A message names the input, the cause and, where there is one, the cure.
class Error : public std::exception {
 public:
  template <typename... Args>
  Error(ErrorCode code, fmt::format_string<Args...> message, Args&&... args)
      : code_(code), message_(std::make_shared<const std::string>(fmt::format(message, std::forward<Args>(args)...))) {}

  ErrorCode code() const { return code_; }
  const char* what() const noexcept override { return message_->c_str(); }

 private:
  ErrorCode code_;
  // Copies cross threads, and the thread sanitizer cannot see how std::runtime_error shares its text.
  std::shared_ptr<const std::string> message_;
};

// The exception being handled, as an Error. Call it inside a catch block.
Error current_error();

// The system's words for an errno value.
std::string describe_errno(int number);

// The error for an errno value from finding or reading a path.
Error path_error(int number);

}  // namespace voxmill
