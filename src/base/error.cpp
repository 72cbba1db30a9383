#include "base/error.h"

#include <cerrno>
#include <new>
#include <system_error>

namespace voxmill {

std::string_view name_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::usage:
      return "usage";
    case ErrorCode::bad_model:
      return "bad_model";
    case ErrorCode::no_device:
      return "no_device";
    case ErrorCode::device_failed:
      return "device_failed";
    case ErrorCode::download_failed:
      return "download_failed";
    case ErrorCode::not_found:
      return "not_found";
    case ErrorCode::unreadable:
      return "unreadable";
    case ErrorCode::empty_file:
      return "empty_file";
    case ErrorCode::not_audio:
      return "not_audio";
    case ErrorCode::playlist:
      return "playlist";
    case ErrorCode::limit_exceeded:
      return "limit_exceeded";
    case ErrorCode::bad_manifest_row:
      return "bad_manifest_row";
    case ErrorCode::name_collision:
      return "name_collision";
    case ErrorCode::write_failed:
      return "write_failed";
    case ErrorCode::unsupported:
      return "unsupported";
    case ErrorCode::cancelled:
      return "cancelled";
    case ErrorCode::out_of_memory:
      return "out_of_memory";
    case ErrorCode::internal:
      break;
  }
  return "internal";
}

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {ErrorCode::out_of_memory,
            "out of memory; raise any limit on it, such as ulimit -v; or try fewer --replicas"};
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::resource_unavailable_try_again) return {ErrorCode::internal, "{}", error.what()};
    return {ErrorCode::out_of_memory,
            "a thread could not be started, for lack of memory or of processes; raise ulimit -v or -u; or try fewer "
            "--replicas"};
  } catch (const std::exception& error) {
    return {ErrorCode::internal, "{}", error.what()};
  }
}

std::string describe_errno(int number) { return std::generic_category().message(number); }

Error path_error(int number) {
  if (number == ENOENT || number == ENOTDIR) {
    return {ErrorCode::not_found, "{}; check the path", describe_errno(ENOENT)};
  }
  return {ErrorCode::unreadable, "cannot be read: {}", describe_errno(number)};
}

}  // namespace voxmill
