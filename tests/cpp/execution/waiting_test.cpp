#include <numeric>

#include "execution/executed.hpp"

namespace roofcast::execution {
namespace {

class Waiting : public OnArchitectures {
 protected:
  static KernelCode kernel(const std::string& name) { return compiled("waiting.cu", name, GetParam()); }
  static std::vector<int> counting(int count) {
    std::vector<int> values(count);
    std::iota(values.begin(), values.end(), 0);
    return values;
  }
};

INSTANTIATE_TEST_SUITE_P(Execution, Waiting, testing::Values(75, 90, 120));

TEST_P(Waiting, BarriersHoldTheThreadsThatHaveNotEnded) {
  std::vector<int> in = counting(512), out(4);
  TestLaunch(kernel("block_sums"), {2}, {256}, in, out, 300).run();
  EXPECT_EQ(out, (std::vector{249 * 250 / 2, 125, 44 * (256 + 299) / 2, 22}));
}

TEST_P(Waiting, LanesOfOneWarpTakeALockInTurn) {
  std::vector<int> lock(1), total(1);
  TestLaunch(kernel("every_thread_locks"), {3}, {70}, lock, total).run();
  EXPECT_EQ(total[0], 3 * 210);
}

TEST_P(Waiting, AGridWaitsForAllItsBlocks) {
  std::vector<int> values = counting(5 * 64), expected = values;
  std::rotate(expected.begin(), expected.begin() + 300, expected.end());
  TestLaunch(kernel("rotate_across_grid"), {5}, {64}, values, 3).run();
  EXPECT_EQ(values, expected);
}

TEST_P(Waiting, ABlockWaitsForALaterOne) {
  std::vector<int> flags(4);
  TestLaunch(kernel("wait_for_later_block"), {4}, {64}, flags).run();
  EXPECT_EQ(flags, (std::vector{4, 3, 2, 1}));
}

TEST_P(Waiting, AWaitThatNeverEndsMeetsTheLimit) {
  std::vector<int> lock{1}, total(1);
  const TestLaunch launch(kernel("every_thread_locks"), {1}, {32}, lock, total);
  EXPECT_EQ(launch.executable.run(launch.stores(), launch.launch, {100'000}).ending, Outcome::Ending::over_limit);
}

TEST_P(Waiting, NamedBarriersPassDataBetweenWarps) {
  std::vector<int> out(32);
  TestLaunch(kernel("hand_over"), {1}, {64}, out).run();
  for (int lane = 0; lane < warp_size; ++lane) EXPECT_EQ(out[lane], 3 + 3 * (lane + 32));
}

TEST_P(Waiting, LanesReturnFromTheirOwnCalls) {
  std::vector<int> values(32);
  for (int lane = 0; lane < warp_size; ++lane) values[lane] = lane % 12;
  TestLaunch(kernel("calls"), {1}, {32}, values).run();
  EXPECT_EQ(values[11], 55 + 100);
  EXPECT_EQ(values[10], 22 + 121);
}

TEST_P(Waiting, AtomicsCombineAllThreads) {
  std::vector<int> keys = counting(300), list(100), length(1);
  std::vector<float> sums(4);
  std::vector<std::uint64_t> largest(1);
  TestLaunch(kernel("mixed_atomics"), {3}, {100}, keys, sums, largest, list, length).run();
  EXPECT_EQ(sums, std::vector(4, 112.5F));
  EXPECT_EQ(largest[0], std::uint64_t{299} << 33);
  EXPECT_EQ(length[0], 100);
  EXPECT_EQ(std::reduce(list.begin(), list.end()), 3 * 99 * 100 / 2);
}

TEST_P(Waiting, ThreadsPrint) {
  std::vector<double> x{2.5};
  EXPECT_EQ(TestLaunch(kernel("greet"), {1}, {64}, x).run().printed,
            "thread   1: 2.50 1099511627776%\nthread  33: 2.50 1099511627776%\n");
}

TEST_P(Waiting, BlocksOfAClusterReadEachOthersSharedMemory) {
  if (GetParam() < 90) return;
  std::vector<int> values = counting(256);
  TestLaunch(kernel("swap_in_cluster"), {4}, {64}, values).run();
  for (int thread = 0; thread < 256; ++thread) EXPECT_EQ(values[thread], thread ^ 64);
}

TEST_P(Waiting, OnlyWhatReachesTheWantedStoresRuns) {
  std::vector<float> x(64, 1);
  std::vector<int> flag(1), index = counting(64);
  const TestLaunch launch(kernel("work_and_flag"), {1}, {64}, x, flag, index, 1'000'000);
  const Goal goal = launch.stores(1);
  EXPECT_TRUE(launch.executable.demands(goal).loads.empty());
  EXPECT_LT(launch.executable.run(goal, launch.launch).instructions, 100);
  EXPECT_EQ(flag[0], 1'000'000);
  EXPECT_EQ(x[0], 1);
}

TEST_P(Waiting, AccessesKnowTheirPointersAndWhetherDataLeadsThem) {
  std::vector<float> x(1);
  std::vector<int> flag(1), index(1);
  const TestLaunch launch(kernel("work_and_flag"), {1}, {1}, x, flag, index, 1);
  std::set<std::tuple<int, bool, bool>> found;
  for (const GlobalAccess& access : launch.accesses()) {
    ASSERT_EQ(access.roots.size(), 1);
    found.emplace(access.roots[0], access.writes, access.depends_on_data);
    if (access.writes && access.roots[0] == 0) {
      EXPECT_EQ(access.element, sass::Element::f32);
    }
  }
  EXPECT_EQ(found, (decltype(found){{0, false, true}, {0, true, false}, {1, true, false}, {2, false, false}}));
}

}  // namespace
}  // namespace roofcast::execution
