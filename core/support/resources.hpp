// The cores and the memory that this process may use, which a container or a batch system limits
// through cgroups. The library uses it without the engine too, so it is all in this header.
#pragma once

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

namespace tombola {

/// Each is infinite where there is no limit.
struct CgroupLimits {
  double cores = HUGE_VAL;
  double bytes = HUGE_VAL;
};

/// The folders of this process's cgroup and of its ancestors, in the version 2 hierarchy and in the
/// version 1 hierarchy that has `controller`. `root` stands for /.
inline std::vector<std::filesystem::path> cgroup_folders(const std::filesystem::path& root,
                                                         const std::string& controller) {
  const auto has_controller = [&](const std::string& list) {
    return ("," + list + ",").find("," + controller + ",") != std::string::npos;
  };
  // A line is ID:CONTROLLERS:PATH, and version 2 names no controllers.
  std::filesystem::path own_v1;
  std::filesystem::path own_v2;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, list, path;
       getline(groups, id, ':') && getline(groups, list, ':') && getline(groups, path);) {
    if (list.empty()) own_v2 = path;
    if (has_controller(list)) own_v1 = path;
  }

  std::vector<std::filesystem::path> folders;
  std::ifstream mounts(root / "proc/self/mountinfo");
  // A line is ID PARENT DEVICE TOP MOUNT_POINT ... - TYPE SOURCE OPTIONS. In a container, TOP is
  // often the container's own cgroup.
  for (std::string line; getline(mounts, line);) {
    std::string skipped, top, mount_point, type, options;
    std::istringstream fields(line);
    fields >> skipped >> skipped >> skipped >> top >> mount_point;
    while (fields >> skipped && skipped != "-") {
    }
    fields >> type >> skipped >> options;
    if (type != "cgroup2" && (type != "cgroup" || !has_controller(options))) continue;
    const std::filesystem::path below =
        (type == "cgroup2" ? own_v2 : own_v1).lexically_relative(top);
    if (below.empty() || *below.begin() == "..") continue;
    folders.push_back(root / mount_point.substr(1));
    for (const std::filesystem::path& name : below) folders.push_back(folders.back() / name);
  }
  return folders;
}

/// The tightest limits of the process's cgroup and its ancestors.
inline CgroupLimits read_cgroup_limits(const std::filesystem::path& root) {
  // No limit is written as "max" or -1, or the file is absent.
  const auto next_limit = [](std::istream&& file) {
    double limit = 0;
    return file >> limit && limit > 0 ? limit : HUGE_VAL;
  };
  CgroupLimits limits;
  const auto limit_cores = [&](double quota, double period) {
    if (std::isfinite(period)) limits.cores = std::min(limits.cores, quota / period);
  };
  for (const std::filesystem::path& folder : cgroup_folders(root, "cpu")) {
    double quota = 0;
    double period = 0;
    if (std::ifstream(folder / "cpu.max") >> quota >> period) limit_cores(quota, period);
    limit_cores(next_limit(std::ifstream(folder / "cpu.cfs_quota_us")),
                next_limit(std::ifstream(folder / "cpu.cfs_period_us")));
  }
  for (const std::filesystem::path& folder : cgroup_folders(root, "memory")) {
    for (const char* const name : {"memory.max", "memory.high", "memory.limit_in_bytes"})
      limits.bytes = std::min(limits.bytes, next_limit(std::ifstream(folder / name)));
  }
  return limits;
}

inline const CgroupLimits& cgroup_limits() {
  static const CgroupLimits limits = read_cgroup_limits("/");
  return limits;
}

/// The cores for one of `processes` that share the machine and its quota. A process that is pinned
/// to some cores has no more than those.
inline int usable_cores(int processes = 1, const CgroupLimits& limits = cgroup_limits()) {
  // Counting the machine's cores reads a file, and the library's bulk calls may be very short.
  static const double machine = std::thread::hardware_concurrency();
  cpu_set_t pinned;
  const double own =
      sched_getaffinity(0, sizeof(pinned), &pinned) == 0 ? CPU_COUNT(&pinned) : machine;
  const double shared = std::min(std::max(machine, own), std::ceil(limits.cores));
  return std::max(static_cast<int>(std::min(own, shared / processes)), 1);
}

/// In bytes.
inline std::uint64_t usable_memory(const CgroupLimits& limits = cgroup_limits()) {
  const auto machine = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return static_cast<std::uint64_t>(std::min(machine, limits.bytes));
}

}  // namespace tombola
