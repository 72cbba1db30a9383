#include <atomic>
#include <cmath>
#include <thread>

#include "base/atomic_file.h"
#include "base/checksum.h"
#include "base/cores.h"
#include "base/safetensors.h"
#include "base/thread_team.h"
#include "support/errors.h"
#include "support/temp_folder.h"

namespace voxmill {
namespace {

using test::FailsWith;
using test::TempFolder;
using testing::ElementsAre;

template <typename T>
std::string file_of(const std::string& dtype, const std::vector<T>& values) {
  const TensorEntry entry{"x", dtype, {1, std::ssize(values)}, values.size() * sizeof(T)};
  return safetensors_header({&entry, 1}, {{"key", "value"}}) +
         std::string(reinterpret_cast<const char*>(values.data()), entry.bytes);
}

TEST(Safetensors, ReadsEachKindOfFloat) {
  const TempFolder folder;
  const auto read = [&](const std::string& bytes) {
    return Safetensors(folder.write("x", bytes)).read_floats("x", {3});
  };
  EXPECT_THAT(read(file_of<float>("F32", {1, -2.5F, 0})), ElementsAre(1, -2.5F, 0));
  EXPECT_THAT(read(file_of<std::uint16_t>("BF16", {0x3F80, 0xC020, 0})), ElementsAre(1, -2.5F, 0));
  EXPECT_THAT(read(file_of<std::uint16_t>("F16", {0x7BFF, 0xC100, 1})), ElementsAre(65504, -2.5F, 0x1p-24F));
}

TEST(Safetensors, NamesATensorThatCannotBeUsed) {
  const TempFolder folder;
  const Safetensors file(folder.write("a", file_of<float>("F32", {1, NAN})));
  EXPECT_THAT([&] { file.read_floats("y", {2}); }, FailsWith(ErrorCode::bad_model, "no tensor y"));
  EXPECT_THAT([&] { file.read_floats("x", {3}); }, FailsWith(ErrorCode::bad_model, "shape"));
  EXPECT_THAT([&] { file.read_floats("x", {2}); }, FailsWith(ErrorCode::bad_model, "not a finite number"));
}

TEST(Safetensors, RefusesAFileThatIsCutAnywhere) {
  const TempFolder folder;
  const std::string whole = file_of<float>("F32", {1, 2});
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THAT([&] { return Safetensors(folder.write("cut.bin", whole.substr(0, size))); },
                FailsWith(ErrorCode::bad_model, "cut.bin"));
  }
}

TEST(AtomicFile, ReplacesAFileOnlyWhenCommitted) {
  const TempFolder folder;
  const auto path = folder.write("out.txt", "old");
  AtomicFile(path).write("abandoned");
  AtomicFile file(path);
  file.write("new");
  EXPECT_EQ(test::read_file(path), "old");
  file.commit();
  EXPECT_EQ(test::read_file(path), "new");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(CgroupQuota, IsTheTightestOfAGroupAndItsParents) {
  const TempFolder root;
  root.write("proc/self/cgroup", "0::/outer/inner\n");
  root.write("sys/fs/cgroup/outer/inner/cpu.max", "max 100000\n");
  EXPECT_EQ(cgroup_quota(root.path()), std::nullopt);
  root.write("sys/fs/cgroup/cpu.max", "800000 100000\n");
  root.write("sys/fs/cgroup/outer/cpu.max", "250000 100000\n");
  EXPECT_EQ(cgroup_quota(root.path()), 2.5);
}

TEST(CgroupMemory, IsTheTightestOfEitherVersion) {
  const TempFolder root;
  root.write("proc/self/cgroup", "3:memory:/docker\n0::/pod/container\n");
  root.write("sys/fs/cgroup/pod/container/memory.max", "max\n");
  EXPECT_EQ(cgroup_memory(root.path()), std::nullopt);
  root.write("sys/fs/cgroup/pod/memory.max", "4000000000\n");
  EXPECT_EQ(cgroup_memory(root.path()), 4e9);
  root.write("sys/fs/cgroup/memory/docker/memory.limit_in_bytes", "2000000000\n");
  EXPECT_EQ(cgroup_memory(root.path()), 2e9);
}

TEST(CgroupQuota, ReadsVersionOne) {
  const TempFolder root;
  root.write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cgroup_quota(root.path()), std::nullopt);
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "300000\n");
  EXPECT_EQ(cgroup_quota(root.path()), 3);
}

std::jthread helper_of(ThreadTeam& team) {
  return std::jthread([&](const std::stop_token& stop) {
    for (unsigned turns = 0; !stop.stop_requested(); spin(turns)) team.help();
  });
}

TEST(ThreadTeam, CoversEachIndexOnceWhoeverHelps) {
  ThreadTeam team(3);
  const std::jthread helpers[] = {helper_of(team), helper_of(team)};
  for (int count = 0; count < 300; ++count) {
    std::vector<int> visits(count);
    team.run_ranges(count, 8, [&](int first, int end) {
      EXPECT_EQ(first % 8, 0);
      while (first < end) ++visits[first++];
    });
    ASSERT_EQ(visits, std::vector(count, 1));
  }
}

TEST(ThreadTeam, PassesOnAHelpersError) {
  ThreadTeam team(2);
  const std::jthread helper = helper_of(team);
  const auto owner = std::this_thread::get_id();
  std::atomic<bool> helped = false;
  const auto task = [&](int /*index*/) {
    if (std::this_thread::get_id() == owner) return helped.wait(false);
    helped = true;
    helped.notify_all();
    throw Error(ErrorCode::internal, "from the helper");
  };
  EXPECT_THAT([&] { team.run(2, task); }, FailsWith(ErrorCode::internal, "from the helper"));
  EXPECT_NO_THROW(team.run(2, [](int /*index*/) {}));
}

TEST(Checksum, IsTheSameInPartsAsWhole) {
  std::string bytes((std::size_t{33} << 20) + 8, 'x');
  for (std::size_t at = 0; at < bytes.size(); at += 1001) bytes[at] = static_cast<char>(at);
  Checksum whole;
  whole.add(bytes);
  EXPECT_EQ(Checksum::of(bytes).bytes(), whole.bytes());
}

}  // namespace
}  // namespace voxmill
