#include <gtest/gtest.h>

#include "roofcast/whatif/check.hpp"
#include "roofcast/whatif/study.hpp"
#include "support/errors.hpp"

namespace roofcast {
namespace {

Outcome job_on(const std::string& card, double seconds) {
  return {.job = true,
          .subject = "app",
          .device = card,
          .seconds = seconds,
          .parts = {{"kernel", "kernel", seconds - 0.25}, {"copy", "copy", 0.25}},
          .memory = MemoryFit{1 << 30, std::int64_t{4} << 30, true}};
}

Outcome failed_on(const std::string& card, double seconds) {
  Outcome outcome = job_on(card, seconds);
  outcome.failure = "The program exited with status 1.";
  outcome.warnings = {outcome.failure};
  return outcome;
}

std::vector<std::string> broken_rules(const Outcome& outcome, const CheckRules& rules) {
  std::vector<std::string> names;
  for (const CheckFinding& finding : check(outcome, rules).findings) {
    if (!finding.passed) names.push_back(finding.rule);
  }
  return names;
}

using Rules = std::vector<std::string>;

TEST(Comparison, NamesAWinnerOnlyBeyondTheError) {
  const Comparison clear = compare({job_on("a", 2), job_on("b", 1)});
  EXPECT_EQ(clear.outcomes[clear.fastest].label, "b");
  EXPECT_FALSE(clear.too_close);
  EXPECT_EQ(clear.speedup(clear.outcomes[1]), 2);
  EXPECT_NE(clear.reasons.front().find("for kernel goes from 1.75 s to 750 ms (100% of the gap)"), std::string::npos);
  EXPECT_TRUE(compare({job_on("a", 1.1), job_on("b", 1)}).too_close);
}

TEST(Comparison, GivesAFailedRunNoWinAndNoSpeedup) {
  const Comparison two = compare({job_on("a", 2), failed_on("b", 1)});
  EXPECT_EQ(two.fastest, 0);
  EXPECT_TRUE(two.doubtful && two.too_close);
  EXPECT_EQ(two.speedup(two.outcomes[1]), std::nullopt);

  const Comparison three = compare({failed_on("a", 1), job_on("b", 4), job_on("c", 2)});
  EXPECT_EQ(std::pair(three.fastest, three.runner_up), std::pair(std::size_t{2}, std::size_t{1}));
  EXPECT_FALSE(three.too_close);
}

TEST(Comparison, RanksATimeInDoubtBeforeAFailure) {
  Outcome doubted = job_on("b", 2);
  doubted.warnings = {"A loop was cut off."};
  const Comparison result = compare({failed_on("a", 1), doubted, job_on("c", 9)});
  EXPECT_EQ(std::pair(result.fastest, result.runner_up), std::pair(std::size_t{2}, std::size_t{1}));
  EXPECT_TRUE(result.doubtful);
}

TEST(Comparison, RefusesWhatCannotBeCompared) {
  Outcome kernel = job_on("a", 1);
  kernel.job = false;
  EXPECT_TRUE(fails_with("at least two", [&] { compare({kernel}); }));
  EXPECT_TRUE(fails_with("single kernel", [&] { compare({kernel, job_on("a", 1)}); }));
}

TEST(Check, LetsNoFailurePass) {
  EXPECT_EQ(broken_rules(job_on("a", 1), {}), Rules{});
  EXPECT_EQ(broken_rules(failed_on("a", 1), {}), Rules{"run"});
  EXPECT_EQ(broken_rules(failed_on("a", 1), {.allow_warnings = true}), Rules{"run"});
  EXPECT_EQ(broken_rules(job_on("a", 9), {.baseline = failed_on("a", 1), .allow_warnings = true}), Rules{"run"});
}

TEST(Check, HoldsATimeToItsBaseline) {
  EXPECT_EQ(broken_rules(job_on("a", 1.05), {.baseline = job_on("a", 1)}), Rules{});
  EXPECT_EQ(broken_rules(job_on("a", 1.06), {.baseline = job_on("a", 1)}), Rules{"slowdown"});
  EXPECT_TRUE(fails_with("is for the b", [] { check(job_on("a", 1), {.baseline = job_on("b", 1)}); }));
}

TEST(Check, ExcusesLowOccupancyOnlyWhereItCostsNoTime) {
  Outcome outcome = job_on("a", 1);
  outcome.kernels = {{"kernel", 0.125, {"registers"}, {}, "dram"}};
  EXPECT_EQ(broken_rules(outcome, rules_with({}, {})), Rules{});
  EXPECT_EQ(broken_rules(outcome, rules_with(25, {})), Rules{"occupancy"});
  outcome.kernels.front().bottleneck = "latency";
  EXPECT_EQ(broken_rules(outcome, rules_with({}, {})), Rules{"occupancy"});
  EXPECT_TRUE(fails_with("percentages", [&] { check(outcome, rules_with(0.5, {})); }));
}

TEST(MemoryFit, SaysHowMuchRoomThereIs) {
  constexpr std::int64_t gibibyte = 1 << 30;
  EXPECT_EQ(describe({gibibyte, 4 * gibibyte, true}), "fits in 4 GiB, with 3 GiB to spare");
  EXPECT_EQ(describe({6 * gibibyte, 4 * gibibyte, false, true}), "does not fit in 4 GiB, by at least 2 GiB");
  EXPECT_EQ(describe({gibibyte, 4 * gibibyte}), "may or may not fit in 4 GiB");
}

}  // namespace
}  // namespace roofcast
