#include <gtest/gtest.h>

#include "sass/walked.hpp"

namespace roofcast::sass {
namespace {

class OwnValues : public testing::Test {
 protected:
  void SetUp() override {
    if (!can_compile()) GTEST_SKIP() << "NVIDIA's tools are needed";
  }

  /// Each block is one warp.
  static Workload own(const std::string& name, Dim3 grid, int a, int b, int n, Argument ints = {"i32[9999999]"}) {
    const KernelCode code = compiled("own_values.cu", name, 90);
    const Launch launch{
        grid, Dim3{32}, {std::move(ints), {"f32[2]"}, {std::to_string(a)}, {std::to_string(b)}, {std::to_string(n)}}};
    return walk(decode(code), sass::bind(code, launch));
  }

  /// Expects so many of the warps' multiply-adds, and no warning.
  static void expect_work(const Workload& workload, double wanted) {
    const double found =
        sum_over_warps(workload, [](const Operation& each) { return each.pipe == Pipe::fp32 && each.flops == 2; });
    EXPECT_NEAR(found / wanted, 1, 0.02) << workload.kernel;
    EXPECT_EQ(workload.warnings, std::vector<std::string>{}) << workload.kernel;
  }

  static Argument given(const std::vector<std::int32_t>& values) {
    return {"i32[" + std::to_string(values.size()) + "]:data",
            {std::make_shared<const std::string>(reinterpret_cast<const char*>(values.data()), 4 * values.size())}};
  }
};

TEST_F(OwnValues, AStackOrAQueueInGlobalMemoryIsReadBack) {
  expect_work(own("stack", {50}, 10, 0, 100), 50 * 2047 * 100);
  expect_work(own("stack_in_registers", {1}, 0, 0, 0), 2047);
  expect_work(own("queue", {3}, 10, 0, 100), 3 * 2047 * 100);
  for (const int shared : {0, 1}) expect_work(own("stack_anywhere", {1}, 10, shared, 100), 2047 * 100);
}

TEST_F(OwnValues, ABlockSeesItsStoresAndAtomics) {
  const Workload neighbour = own("from_a_neighbour", {100}, 5000, 0, 0);
  expect_work(neighbour, 100 * 5000);
  EXPECT_FALSE(assumes(neighbour, "the contents of"));
  expect_work(own("from_bytes", {100}, 7, 0, 0, {"i32[3200]:const(200)"}), 100 * (7 * 256 + 200));
  expect_work(own("from_a_maximum", {100}, 1000, 0, 0, {"i32[100]:const(0)"}), 100 * 31'000);
  expect_work(own("from_a_sum", {100}, 1000, 0, 0, {"i32[100]:const(8000)"}), 100 * 40'000);
}

TEST_F(OwnValues, WhatSkippedIterationsStoredIsLikeWhatTheOthersDid) {
  expect_work(own("from_a_long_list", {1}, 4'000'000, 1'234'567, 5000, {"i32[8000000]:const(700)"}), 5700);
}

TEST_F(OwnValues, ACounterStartsFromItsGivenContentsOrFromZero) {
  expect_work(own("tickets", {10}, 320'000, 0, 100), 10'000 * 100);
  expect_work(own("tickets", {10}, 320'000, 0, 100, given({240'000})), 2500 * 100);
  expect_work(own("tickets_from_two_places", {10}, 3200, 0, 100), 100 * 100);
}

TEST_F(OwnValues, EveryMeetingOfAMovingThresholdCounts) {
  for (const char* name : {"moving_threshold", "selected_threshold", "threshold_in_time", "threshold_in_doubles",
                           "threshold_amid_stores"}) {
    expect_work(own(name, {1}, 9'500'000, 1'000'000, 10'000'000), 9 * 1e7);
    expect_work(own(name, {1}, 10'000'000, 500, 1000), 20'000 * 1e3);
  }
  expect_work(own("long_countdown", {1}, 95'000'000, 10'000'000, 100'000), 9 * 1e5);
  expect_work(own("doubling_threshold", {1}, 100'000'000, 1, 100'000), 27 * 1e5);
  expect_work(own("listed_thresholds", {1}, 50'000'000, 0, 100'000, given({5, 70'000, 70'001, 44'000'000, -1})),
              4 * 1e5);
}

TEST_F(OwnValues, OnlyStatedValuesFailACheck) {
  for (const char* name : {"asserting", "trapping"}) {
    expect_work(own(name, {100}, 2, 0, 1000), 100 * 1000);
    expect_work(own(name, {100}, 2, 0, 1000, {"i32[3200]:random(2)"}), 100 * 1000);
    EXPECT_TRUE(warns(own(name, {100}, 2, 0, 1000, {"i32[3200]:random(3)"}), "would abort the launch")) << name;
  }
}

TEST_F(OwnValues, SettingsThatAllBlocksReadAreNoUnreadArray) {
  EXPECT_FALSE(warns(own("escaping", {400'000}, 0, 0, 0, given({120})), "too large to be read"));
}

}  // namespace
}  // namespace roofcast::sass
