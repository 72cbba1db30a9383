#pragma once

#include <condition_variable>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>

#include "base/file_descriptor.h"

namespace voxmill {

// Downloads inputs while earlier ones are transcribed. It must outlive its downloads.
class Prefetcher {
 public:
  // get() waits for the bytes, or throws Error. They are kept as long as it is.
  using Download = std::shared_ptr<const std::shared_future<FileDescriptor>>;

  explicit Prefetcher(std::size_t most_held) : most_held_(most_held) {}

  // Waits while too many are held. The ranges of one recording share a download.
  Download start(const std::string& url);

  void cancel_all() { stop_.request_stop(); }

 private:
  std::size_t most_held_;
  std::stop_source stop_;
  std::mutex mutex_;
  std::condition_variable released_;
  std::map<std::string, Download::weak_type> held_;
};

}  // namespace voxmill
