#include "hub/fetch.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "base/atomic_file.h"
#include "base/error.h"
#include "base/file_descriptor.h"
#include "hub/http_client.h"
#include "hub/url.h"

namespace voxmill {
namespace {

constexpr int kTries = 7;  // in a row that bring nothing; the waits between them add up to 16 s
constexpr long kSilentServerSeconds = 30;

// People write a key's spaces and accents as they are. All else must stay, or a signature would no longer match.
std::string escaped(std::string_view url) {
  const std::size_t path = url.find('/', url.find("://") + 3);
  std::string text(url.substr(0, path));
  for (const unsigned char byte : url.substr(text.size())) {
    text += byte <= ' ' || byte > '~' ? fmt::format("%{:02X}", byte) : std::string(1, static_cast<char>(byte));
  }
  return text;
}

Error error_of(const HttpResponse& response) {
  if (!response.failure.empty()) return {ErrorCode::download_failed, "cannot be fetched: {}", response.failure};
  if (response.status == 404 || response.status == 410) {
    return {ErrorCode::not_found, "the server answers HTTP {}; check the address", response.status};
  }
  const bool is_refused = response.status == 400 || response.status == 401 || response.status == 403;
  return {ErrorCode::download_failed, "the server answers HTTP {}{}", response.status,
          is_refused ? "; the address may need a signature, or a new one" : ""};
}

void sleep_for(std::chrono::milliseconds time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
}

class Download {
 public:
  explicit Download(const FetchLimits& limits) : limits_(limits) {}

  FileDescriptor run(const std::string& url, const std::stop_token& stop) && {
    const std::string server = server_in_url(url);
    const std::string path = url.substr(server.size());
    HttpClient client(server, "", kSilentServerSeconds, stop);
    if (limits_.may_connect) client.confine(limits_.may_connect);
    std::uint64_t furthest = 0;
    for (int failures = 0; !stop.stop_requested();) {
      const HttpResponse response = client.get(
          path, size_, [this](std::uint64_t at, std::string_view bytes) { keep(at, bytes); }, version_);
      if (response.succeeded()) {
        ::lseek(file_.get(), 0, SEEK_SET);
        return std::move(file_);
      }
      if (response.status == 200) version_ = response.header("etag");
      failures = size_ > furthest ? 0 : failures + 1;
      furthest = std::max(furthest, size_);
      if (!response.may_pass || failures == kTries) throw error_of(response);
      // Without a strong tag, the rest might come from another version of the file.
      if (!version_.starts_with('"')) clear();
      sleep_for(response.wait_before_retry(failures), stop);
    }
    throw Error(ErrorCode::cancelled, "cancelled");
  }

 private:
  void keep(std::uint64_t position, std::string_view bytes) {
    if (position != size_) clear();
    write_all(file_.get(), bytes, name_);
    if ((size_ += bytes.size()) > limits_.most_bytes) {
      throw Error(ErrorCode::limit_exceeded, "is over {:g} GB, the limit for a URL",
                  static_cast<double>(limits_.most_bytes) / 1e9);
    }
    if (limits_.on_progress) limits_.on_progress(size_);
  }

  void clear() {
    file_ = unnamed_file(name_);
    size_ = 0;
  }

  const FetchLimits& limits_;
  std::string name_ = in_temporary_folder("the download");
  FileDescriptor file_ = unnamed_file(name_);
  std::uint64_t size_ = 0;
  std::string version_;  // its ETag
};

}  // namespace

FileDescriptor fetch(const std::string& url, const std::stop_token& stop, const FetchLimits& limits) {
  try {
    return Download(limits).run(escaped(url), stop);
  } catch (const std::invalid_argument&) {
    throw Error(ErrorCode::unreadable, "is not a valid address");
  }
}

HttpResponse send_json(const std::string& method, const std::string& url, const std::string& json,
                       const AddressCheck& may_connect, const std::stop_token& stop) {
  const std::string address = escaped(url);
  const std::string server = server_in_url(address);
  try {
    HttpClient client(server, "", kSilentServerSeconds, stop);
    client.confine(may_connect);
    return client.send_json(method, address.substr(server.size()), json);
  } catch (const std::invalid_argument&) {
    return {.failure = "it is not a valid address"};
  }
}

}  // namespace voxmill
