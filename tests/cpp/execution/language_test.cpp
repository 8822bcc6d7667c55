#include <numeric>

#include "execution/executed.hpp"

namespace roofcast::execution {
namespace {

/// An architecture, and an option for nvcc.
class Language : public testing::TestWithParam<std::pair<int, std::string>> {
 protected:
  void SetUp() override {
    if (!toolchain::has_tool("nvcc") || !toolchain::has_tool("nvdisasm")) GTEST_SKIP() << "needs NVIDIA's tools";
  }
  static KernelCode kernel(const std::string& name) {
    return compiled("language.cu", name, GetParam().first, {GetParam().second});
  }
};

INSTANTIATE_TEST_SUITE_P(Execution, Language,
                         testing::Values(std::pair(75, "-O3"), std::pair(80, "-O3"), std::pair(90, "-O3"),
                                         std::pair(120, "-O3"), std::pair(80, "-G"), std::pair(90, "-G")));

TEST_P(Language, VirtualCallsReachEachLanesFunction) {
  std::vector<int> out(32);
  TestLaunch launch(kernel("virtual_calls"), {1}, {32}, out);
  if (GetParam().second == "-G") {  // Such a build keeps the functions apart from the kernel's listing.
    EXPECT_EQ(launch.executable.run(launch.stores(), launch.launch).ending, Outcome::Ending::stuck);
    return;
  }
  launch.run();
  for (int lane = 0; lane < warp_size; ++lane) ASSERT_EQ(out[lane], lane * lane / (2 - lane % 2));
}

TEST_P(Language, PointersLeadToConstantsAndParameters) {
  const struct {
    std::array<signed char, 4> values{1, -2, 3, 4};
    std::array<int, 4> words{1000, 2000, 3000, 4000};
  } table;
  std::vector<int> out(8);
  TestLaunch launch(kernel("constants"), {1}, {8}, out, table);
  launch.run();
  EXPECT_EQ(out, (std::vector{92, -217, 275, 367, 1090, 1780, 3270, 4360}));
}

TEST_P(Language, SwitchesPartTheLanes) {
  std::vector<int> out(34);
  TestLaunch(kernel("switches"), {1}, {32}, out).run();
  EXPECT_EQ(std::vector(out.begin() + 24, out.end()), (std::vector{3, 100, 2, 33, 0, 5, 0, -7, 0, 4}));
}

TEST_P(Language, AFetchFollowsItsHandleAlone) {
  std::vector<float> handle(1), places(1), out(1);
  const TestLaunch launch(kernel("fetch"), {1}, {1}, handle, places, out);
  std::set<std::vector<int>> led_by_data;
  for (const GlobalAccess& access : launch.accesses()) {
    if (access.depends_on_data && !access.writes) led_by_data.insert(access.roots);
  }
  if (GetParam().second != "-G") {
    EXPECT_EQ(led_by_data, (decltype(led_by_data){std::vector{0}}));
  }
  EXPECT_EQ(launch.executable.run(launch.stores(), launch.launch).ending, Outcome::Ending::stuck)
      << "it has no texture";
}

TEST_P(Language, BarrierObjectsAwaitThreadsAndCopies) {
  std::vector<int> values(64);
  std::iota(values.begin(), values.end(), 0);
  TestLaunch(kernel("barrier_object"), {1}, {64}, values).run();
  for (int thread = 0; thread < 64; ++thread) EXPECT_EQ(values[thread], 63 - thread + 3);
}

}  // namespace
}  // namespace roofcast::execution
