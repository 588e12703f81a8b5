#include "core/support/resources.hpp"

#include "tests/support.hpp"

namespace tombola::test {
namespace {

/// The limits on a machine whose /proc and /sys hold these files.
CgroupLimits limits_of(const Pairs& files) {
  const TemporaryFolder root;
  for (const auto& [name, text] : files) {
    make_folders_for(root.path() / name);
    write_file(root.path() / name, text);
  }
  return read_cgroup_limits(root.path());
}

TEST(Cgroups, Version2TakesTheTightestOfNestedLimits) {
  const CgroupLimits limits = limits_of(
      {{"proc/self/cgroup", "0::/jobs/job:7/step\n"},
       {"proc/self/mountinfo", "30 25 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n"},
       {"sys/fs/cgroup/jobs/cpu.max", "125000 50000\n"},
       {"sys/fs/cgroup/jobs/memory.max", "9000000\n"},
       {"sys/fs/cgroup/jobs/job:7/cpu.max", "800000 100000\n"},
       {"sys/fs/cgroup/jobs/job:7/memory.max", "5000000\n"},
       {"sys/fs/cgroup/jobs/job:7/step/cpu.max", "max 100000\n"},
       {"sys/fs/cgroup/jobs/job:7/step/memory.max", "max\n"},
       {"sys/fs/cgroup/jobs/other/memory.max", "1\n"}});
  EXPECT_EQ(limits.cores, 2.5);
  EXPECT_EQ(limits.bytes, 5e6);
}

TEST(Cgroups, Version1IsReadInAContainerThatMountsOnlyItsOwn) {
  const CgroupLimits limits = limits_of(
      {{"proc/self/cgroup",
        "5:cpuset:/\n4:memory:/docker/c1/inner\n3:cpu,cpuacct:/docker/c1/inner\n0::/\n"},
       {"proc/self/mountinfo",
        "1 0 0:1 /docker/c1 /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"
        "2 0 0:2 /docker/c1 /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n"
        "3 0 0:3 / /sys/fs/cgroup/unified ro - cgroup2 cgroup2 rw\n"},
       {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n"},
       {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"},
       {"sys/fs/cgroup/cpu,cpuacct/inner/cpu.cfs_quota_us", "-1\n"},
       {"sys/fs/cgroup/cpu,cpuacct/inner/cpu.cfs_period_us", "100000\n"},
       {"sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"},
       {"sys/fs/cgroup/memory/inner/memory.limit_in_bytes", "268435456\n"}});
  EXPECT_EQ(limits.cores, 0.5);
  EXPECT_EQ(usable_cores(1, limits), 1);
  EXPECT_EQ(usable_memory(limits), 268435456);
}

TEST(Cgroups, AMachineWithoutThemHasNoLimits) {
  const CgroupLimits limits = limits_of({});
  EXPECT_EQ(limits.cores, HUGE_VAL);
  EXPECT_EQ(limits.bytes, HUGE_VAL);
}

TEST(Cgroups, RanksShareTheQuota) { EXPECT_EQ(usable_cores(2, {.cores = 2}), 1); }

}  // namespace
}  // namespace tombola::test
