#include <gtest/gtest.h>

#include <algorithm>

#include "roofcast/base/error.hpp"
#include "roofcast/device/catalog.hpp"
#include "roofcast/job/advising/ownership.hpp"
#include "roofcast/job/ranges_file.hpp"
#include "roofcast/job/total.hpp"

namespace roofcast {
namespace {

/// Each of 10 steps is 20 products and a wait. The host needs 10 microseconds for each product.
JobTotal advised_loop(std::int64_t side, bool from_graph = false) {
  Job job{.path = "loop", .program = ProgramRun{.device = "a100"}};
  job.steps = {{.work = CallStep{library::Gemm{.m = side, .n = side, .k = side, .dtype = library::DataType::f32}}}};
  for (int step = 0; step < 10; ++step) {
    job.order.insert(job.order.end(), 20, {.step = 0, .host_time = {5e-6F, 5e-6F}, .from_graph = from_graph});
    job.order.push_back({.after = static_cast<std::int32_t>(job.order.size()) - 1, .stream = Turn::host});
  }
  JobTotal result = total(job, find_device("a100"));
  advise(result);
  return result;
}

bool advises(const JobTotal& total, const std::string& kind) {
  return std::ranges::any_of(total.advice, [&](const JobAdvice& item) { return item.advice.kind == kind; });
}

TEST(ProgramAdvice, AGraphLeavesLittleMoreThanTheCardsTime) {
  const JobTotal small = advised_loop(32);
  ASSERT_EQ(small.advice.at(0).advice.kind, "graph");
  const double left_seconds = small.elapsed_seconds - small.advice[0].saved_elapsed_seconds;
  EXPECT_NEAR(left_seconds, small.seconds, 0.3 * small.seconds);
  EXPECT_FALSE(advises(advised_loop(32, true), "graph"));
}

TEST(ProgramAdvice, LongCallsGainFromTheirHintsAndNotFromAGraph) {
  const JobTotal large = advised_loop(2048);
  ASSERT_EQ(large.advice.size(), 1U);
  EXPECT_EQ(large.advice[0].advice.kind, "tf32");
  EXPECT_NEAR(10 * large.advice[0].saved_step_seconds, large.advice[0].saved_seconds, 0.01 * large.seconds);
}

std::optional<RepeatingStep> step_of_products(const std::vector<std::int64_t>& rows) {
  Job job{.path = "loop", .program = ProgramRun{.device = "a100"}};
  for (const std::int64_t count : rows) {
    job.order.push_back({.step = static_cast<std::int32_t>(job.steps.size())});
    job.steps.push_back({.work = CallStep{library::Gemm{.m = count, .n = 4096, .k = 4096}}});
  }
  return total(job, find_device("a100")).breakdown.step;
}

TEST(RepeatingStep, ShapesMayGrowAsInDecodingButASweepIsNoStep) {
  EXPECT_EQ(step_of_products({32, 40, 48, 56, 64}).value_or(RepeatingStep{}).repeats, 5);
  EXPECT_FALSE(step_of_products({512, 1024, 2048, 4096, 8192}));
}

TEST(ProgramAdvice, OwnershipFollowsTheCodesOrigin) {
  using advising::Ownership;
  const ProgramRun run{.installed_kernels = {"packaged"}};
  const std::string header = "/usr/local/cuda/include/cub/agent.cuh", thrust = "_ZN3cub6detail8for_eachEv";
  EXPECT_EQ(advising::ownership_of("mine", {}, run), Ownership::all);
  EXPECT_EQ(advising::ownership_of("mine", {header, "/home/me/k.cu"}, run), Ownership::all);
  EXPECT_EQ(advising::ownership_of("packaged", {"/builder/gone.cu"}, run), Ownership::none);
  EXPECT_EQ(advising::ownership_of("packaged", {"tests/data/programs/ranges.cu"}, run), Ownership::all);
  EXPECT_EQ(advising::ownership_of("triton_poi", {"/cache/inductor/ab/cab.py"}, run), Ownership::none);
  EXPECT_EQ(advising::ownership_of(thrust, {}, run), Ownership::none);
  EXPECT_EQ(advising::ownership_of(thrust, {header, "/home/me/k.cu"}, run), Ownership::own_lines);
  EXPECT_TRUE(advising::is_open_to_user({.kind = "fp64", .source = {"/home/me/k.cu"}}, Ownership::own_lines));
  EXPECT_FALSE(advising::is_open_to_user({.kind = "fp64", .source = {header}}, Ownership::own_lines));
  EXPECT_FALSE(advising::is_open_to_user({.kind = "registers", .source = {"/home/me/k.cu"}}, Ownership::own_lines));
}

TEST(RangesFile, KeepsTheRangesAndRefusesWhatPointsNowhere) {
  const ProgramRanges ranges{{{.name = ""}, {0, RangeKind::module, "a b", "Linear"}}, {{0, 1, 2}, {3, Range::none, 0}}};
  const std::string text = text_of_ranges(ranges);
  EXPECT_EQ(parse_ranges(text, "r.txt", 3).all, ranges.all);
  EXPECT_EQ(text_of_ranges(parse_ranges(text, "r.txt", 3)), text);
  EXPECT_THROW(parse_ranges(text, "r.txt", 2), Error);
  for (const char* line : {"\n3\t2\t0", "\n3\t0\t2", "\n2\t0\t0", "\n3\t0"})
    EXPECT_THROW(parse_ranges(text + line, "r.txt", 3), Error);
}

}  // namespace
}  // namespace roofcast
