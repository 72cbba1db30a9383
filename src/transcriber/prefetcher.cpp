#include "transcriber/prefetcher.h"

#include "hub/fetch.h"

namespace voxmill {

Prefetcher::Download Prefetcher::start(const std::string& url) {
  std::unique_lock lock(mutex_);
  Download download;
  released_.wait(lock, [&] {
    std::erase_if(held_, [](const auto& entry) { return entry.second.expired(); });
    if (const auto found = held_.find(url); found != held_.end()) download = found->second.lock();
    return download || held_.size() < most_held_;
  });
  if (download) return download;
  const auto release = [this](const std::shared_future<FileDescriptor>* bytes) {
    delete bytes;
    const std::lock_guard held(mutex_);
    released_.notify_all();
  };
  download = {
      new std::shared_future(std::async(std::launch::async, fetch, url, stop_.get_token(), FetchLimits()).share()),
      release};
  held_[url] = download;
  return download;
}

}  // namespace voxmill
