#include "jobs/file_input.h"

#include <sys/stat.h>

#include <cerrno>

#include "jobs/paths.h"

namespace voxmill {

Input file_input(const std::filesystem::path& path, const std::string& given) {
  Input input{.audio = {.path = path},
              .label = path,
              .heading = given,
              .output_name = given,
              .origin = {.audio_filepath = given}};
  struct stat status {};
  if (::stat(path.c_str(), &status) == 0) {
    input.file_bytes = static_cast<std::uintmax_t>(status.st_size);
  } else if (const int number = errno; is_url(given)) {
    input.label = given;
    input.error = Error(ErrorCode::unreadable, "URLs are not supported; download the file, or pipe it in and name -");
  } else if (number == ENOENT && given.find('\\') != std::string::npos) {
    input.error = Error(ErrorCode::not_found, "{}; separate folders with /, not \\", describe_errno(number));
  } else {
    input.error = path_error(number);
  }
  return input;
}

Input failed_input(const std::filesystem::path& path, Error cause) {
  return {.label = path, .origin = {.audio_filepath = path}, .error = std::move(cause)};
}

Error path_error(int number) {
  if (number == ENOENT || number == ENOTDIR) {
    return {ErrorCode::not_found, "{}; check the path", describe_errno(ENOENT)};
  }
  return {ErrorCode::unreadable, "cannot be read: {}", describe_errno(number)};
}

}  // namespace voxmill
