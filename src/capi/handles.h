#pragma once

#include <unistd.h>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "base/error.h"
#include "capi/option_set.h"

namespace voxmill::capi {

// A transcriber that one thread may close while others, its own included, still submit to it.
class OpenEngine {
 public:
  OpenEngine(const EngineSettings& settings, const StepObserver& observer)
      : transcriber_(std::make_unique<Transcriber>(settings.model, settings.engine, observer)) {}

  // Throws Error, and then the listener hears nothing.
  Canceller enqueue(AudioInput input, const TranscribeOptions& options, Listener listener);

  void close();

 private:
  std::atomic<int> unfinished_{0};
  std::mutex mutex_;
  std::unique_ptr<Transcriber> transcriber_;
};

inline std::atomic<std::uintptr_t> last_handle{0};

// A handle is a number that is never used again, not an address, so a closed or foreign one is always known as such.
// Every failure throws `usage`.
template <typename Handle, typename Object>
class Handles {
 public:
  explicit Handles(const char* kind) : kind_(kind) {}

  Handle* add(std::shared_ptr<Object> object) {
    auto* handle = reinterpret_cast<Handle*>(++last_handle);  // NOLINT(performance-no-int-to-ptr)
    const std::lock_guard lock(mutex_);
    entries_.emplace(handle, Entry{std::move(object), ::getpid()});
    return handle;
  }

  std::shared_ptr<Object> find(const Handle* handle) {
    const std::lock_guard lock(mutex_);
    return entry_of(handle).object;
  }

  std::shared_ptr<Object> remove(const Handle* handle) {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<Object> object = std::move(entry_of(handle).object);
    entries_.erase(handle);
    return object;
  }

  std::mutex& mutex() { return mutex_; }

 private:
  struct Entry {
    std::shared_ptr<Object> object;
    pid_t process;
  };

  Entry& entry_of(const Handle* handle) {
    if (handle == nullptr) throw Error(ErrorCode::usage, "the {} is null", kind_);
    const auto found = entries_.find(handle);
    if (found == entries_.end()) throw Error(ErrorCode::usage, "the {} is closed, or was never open", kind_);
    // A child has none of the engine's threads, and would wait for ever.
    if (found->second.process != ::getpid()) {
      throw Error(ErrorCode::usage, "the {} was opened before a fork; open one in each process", kind_);
    }
    return found->second;
  }

  const char* kind_;
  std::mutex mutex_;
  std::unordered_map<const Handle*, Entry> entries_;
};

}  // namespace voxmill::capi
