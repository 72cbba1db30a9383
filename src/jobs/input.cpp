#include "jobs/input.h"

#include <sys/stat.h>
#include <cerrno>

#include "hub/url.h"

namespace voxmill {

Input url_input(const std::string& url) {
  const std::string shown = public_url(url);
  Input input{.audio = {.url = url},
              .label = shown,
              .heading = shown,
              .output_name = path_in_url(url),
              .origin = {.audio_filepath = shown}};
  if (!is_http_url(url)) {
    input.error = Error(ErrorCode::unreadable,
                        "only http and https addresses can be fetched; give a path, or sign an https address, as "
                        "'aws s3 presign' does");
  } else if (url.size() > kMaxUrlBytes) {
    input.error = Error(ErrorCode::limit_exceeded, "the address is over {} bytes long", kMaxUrlBytes);
  }
  return input;
}

Input file_input(const std::filesystem::path& path, const std::string& given) {
  Input input{.audio = {.path = path},
              .label = path,
              .heading = given,
              .output_name = given,
              .origin = {.audio_filepath = given}};
  struct stat status {};
  if (::stat(path.c_str(), &status) == 0) {
    input.file_bytes = static_cast<std::uintmax_t>(status.st_size);
  } else if (const int number = errno; number == ENOENT && given.find('\\') != std::string::npos) {
    input.error = Error(ErrorCode::not_found, "{}; separate folders with /, not \\", describe_errno(number));
  } else {
    input.error = path_error(number);
  }
  return input;
}

Input failed_input(const std::filesystem::path& path, Error cause) {
  return {.audio = {.path = path},
          .label = path,
          .origin = {.audio_filepath = path},
          .error = std::move(cause),
          .hides_others = true};
}

}  // namespace voxmill
