#include "base/cores.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>
#include <thread>

namespace voxmill {
namespace {

namespace fs = std::filesystem;

// No quota reads as "max" in version 2 and as -1 in version 1.
std::optional<double> quota_in(const fs::path& group) {
  double quota = 0;
  double period = 0;
  if (std::ifstream both(group / "cpu.max"); both) {
    both >> quota >> period;
  } else {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

// No limit reads as "max" in version 2 and as a huge number in version 1.
std::optional<double> memory_limit_in(const fs::path& group) {
  double bytes = 0;
  if (!(std::ifstream(group / "memory.max") >> bytes)) std::ifstream(group / "memory.limit_in_bytes") >> bytes;
  return bytes > 0 ? std::optional(bytes) : std::nullopt;
}

std::optional<double> tightest_limit(const fs::path& root, const std::string& controller,
                                     std::optional<double> (*limit_in)(const fs::path&)) {
  std::optional<double> tightest;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, path;
       std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
    const fs::path mount = root / "sys/fs/cgroup" / (controllers.empty() ? "" : controller);
    // A container may see only its own group, at the top of the mount, so the top is always read.
    for (fs::path group = fs::path(path).relative_path();; group = group.parent_path()) {
      if (const auto limit = limit_in(mount / group)) tightest = std::min(*limit, tightest.value_or(*limit));
      if (group.empty()) break;
    }
  }
  return tightest;
}

}  // namespace

std::optional<double> cgroup_quota(const fs::path& root) { return tightest_limit(root, "cpu", quota_in); }

std::optional<double> cgroup_memory(const fs::path& root) { return tightest_limit(root, "memory", memory_limit_in); }

std::string cpu_name() {
  std::map<std::string, std::string> facts;
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line) && !line.empty();) {
    const std::size_t colon = line.find(": ");
    if (colon != std::string::npos) facts[line.substr(0, line.find('\t'))] = line.substr(colon + 2);
  }
  if (facts.contains("CPU part")) return "Arm, maker " + facts["CPU implementer"] + ", part " + facts["CPU part"];
  return facts["model name"] + " (family " + facts["cpu family"] + ", model " + facts["model"] + ")";
}

int usable_cores() {
  cpu_set_t allowed;
  const double cores =
      ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : std::thread::hardware_concurrency();
  return std::max(1, static_cast<int>(std::min(cores, std::ceil(cgroup_quota("/").value_or(cores)))));
}

}  // namespace voxmill
