#pragma once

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

}  // namespace voxmill
