#pragma once

#include <chrono>
#include <ctime>
#include <filesystem>
#include <optional>
#include <string>

namespace voxmill {

// The cores that this process may keep busy: those of its affinity mask, within its cgroup's quota.
int usable_cores();

// The processor as it names itself, with its model number, since virtual machines give many the same name.
std::string cpu_name();

// The tightest CPU quota of the process's cgroup (version 1 or 2) and its parents, in cores. `root` stands for "/".
std::optional<double> cgroup_quota(const std::filesystem::path& root);

// The same for its limit on memory, in bytes.
std::optional<double> cgroup_memory(const std::filesystem::path& root);

// Seconds since some fixed moment.
inline double wall_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Seconds for which the calling thread has had a core.
inline double thread_seconds() {
  timespec time{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

}  // namespace voxmill
