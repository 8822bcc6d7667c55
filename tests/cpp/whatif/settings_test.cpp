#include <gtest/gtest.h>

#include "roofcast/device/catalog.hpp"
#include "roofcast/loading/load.hpp"
#include "roofcast/whatif/sensitivity.hpp"
#include "roofcast/whatif/study.hpp"
#include "support/errors.hpp"

namespace roofcast {
namespace {

Scenario padded_transpose() {
  return make_scenario(load("models/kernels/transpose.toml"), find_device("a100"), {.params = {{"PAD", 1}}}, {});
}

TEST(Settings, ApplyInOrderToTheCardAndTheKernel) {
  Change change{{{"dram_bandwidth", "1TB/s"}, {"dram_bandwidth", "1.5x"}, {"shared_memory", "1KiB"}}};
  const Scenario changed = with_settings(padded_transpose(), change);
  EXPECT_EQ(changed.device.dram.bytes_per_second, 1.5e12);
  EXPECT_EQ(changed.workload.resources.static_shared_bytes, 1024);
  EXPECT_TRUE(change.upper_bound);
}

TEST(Settings, NameTheMistake) {
  EXPECT_TRUE(fails_with("did you mean 'registers'", [] { LaunchStudy(padded_transpose(), {{"registrs", "32"}}); }));
  EXPECT_TRUE(fails_with("from 1 to 255", [] { LaunchStudy(padded_transpose(), {{"registers", "256"}}); }));
  EXPECT_TRUE(fails_with("belongs to one kernel", [] { with_settings(find_device("a100"), {{"registers", "32"}}); }));
}

TEST(WhatIf, ShowsThatACopyFollowsItsBandwidth) {
  const LaunchStudy study(padded_transpose(), {{"dram_bandwidth", "0.5x"}});
  const WhatIf result = study.what_if(study.predict()).value();
  EXPECT_NEAR(result.after.seconds / result.before.value().seconds, 2, 0.2);
  EXPECT_EQ(sensitivity(study.scenario()).gains.front().figure, "dram_bandwidth");
}

}  // namespace
}  // namespace roofcast
