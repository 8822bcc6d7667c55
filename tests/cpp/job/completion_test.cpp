#include <gtest/gtest.h>

#include "recorded_launch.hpp"
#include "roofcast/device/catalog.hpp"
#include "roofcast/device/memory.hpp"
#include "roofcast/job/launch_file.hpp"
#include "roofcast/job/total.hpp"

namespace roofcast {
namespace {

constexpr std::int64_t gibibyte = std::int64_t{1} << 30;

JobTotal total_of_run(const char* card, const std::function<void(ProgramRun&)>& change) {
  Job job = recorded_launch("data");
  job.steps = {{.work = CopyStep{.bytes = 4}}};
  change(job.program.value());
  return total(job, find_device(card));
}

TEST(Completion, AnyEndButSuccessIsAFailureAndTheFirstWarning) {
  EXPECT_EQ(total_of_run("a100", [](ProgramRun&) {}).failure, "");
  for (const JobTotal& failed :
       {total_of_run("a100", [](ProgramRun& run) { run.exit_status = 1, run.warnings = {"Another."}; }),
        total_of_run("a100", [](ProgramRun& run) { run.stopped = true; }),
        total_of_run("a100", [](ProgramRun& run) { run.failed_allocation_bytes = gibibyte; })}) {
    EXPECT_NE(failed.failure, "");
    EXPECT_EQ(failed.warnings.at(0), failed.failure);
    EXPECT_EQ(failed.memory.fits, std::nullopt);
  }
}

TEST(Completion, APeakFitsOnlyWhatTheCardOffers) {
  const auto peak = [](ProgramRun& run) { run.peak_memory_bytes = 24 * gibibyte - (gibibyte / 4); };
  const JobTotal large = total_of_run("a100", peak), small = total_of_run("rtx4090", peak);
  EXPECT_EQ(large.memory.fits, true);
  EXPECT_EQ(large.memory.room_bytes(), usable_memory_bytes(find_device("a100")) - large.peak_memory_bytes);
  EXPECT_EQ(small.memory.fits, false);
  EXPECT_TRUE(small.failure.starts_with("The program does not fit"));
}

TEST(Completion, ARefusalTellsNothingOfALargerCard) {
  const auto refused = [](ProgramRun& run) {
    run.failed_allocation_bytes = gibibyte;
    run.usable_memory_bytes = usable_memory_bytes(find_device("rtx4090"));
  };
  EXPECT_EQ(total_of_run("rtx4090", refused).memory.fits, false);
  EXPECT_EQ(total_of_run("a100", refused).memory.fits, std::nullopt);
}

TEST(Completion, ManagedMemoryMayExceedTheCardWithAWarning) {
  const JobTotal result =
      total_of_run("rtx4090", [](ProgramRun& run) { run.peak_memory_bytes = run.managed_bytes = 40 * gibibyte; });
  EXPECT_EQ(result.failure, "");
  EXPECT_TRUE(result.warnings.at(0).starts_with("With its managed memory"));
}

TEST(Completion, EveryKindOfStepMustFit) {
  for (const std::string step : {"gemm = { m = 90000, n = 90000, k = 90000 }", "memset = '30GiB'",
                                 "device_copy = '15GiB'", "copy = 'to_device'\nbytes = '30GiB'"}) {
    const Job job = parse_launch_file("version = 1\n[[step]]\nmemset = 4\n[[step]]\n" + step, "job.toml");
    EXPECT_TRUE(total(job, find_device("rtx4090")).warnings.at(0).starts_with("The job does not fit: step 2")) << step;
    EXPECT_EQ(total(job, find_device("a100")).memory.fits, true) << step;
  }
}

}  // namespace
}  // namespace roofcast
