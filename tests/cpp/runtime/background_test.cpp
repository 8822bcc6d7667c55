#include "roofcast/job/recorder/background.hpp"

#include <gtest/gtest.h>

namespace roofcast::recorder {
namespace {

TEST(Background, IsOverWhenNoProcessIsFoundTwice) {
  Background background;
  EXPECT_TRUE(background.goes_on({}, false, 0));
  EXPECT_TRUE(background.goes_on({{1, "app"}}, false, 0.1));
  EXPECT_TRUE(background.goes_on({}, false, 0.2));
  EXPECT_FALSE(background.goes_on({}, false, 0.3));
  EXPECT_FALSE(background.warning());
}

TEST(Background, WaitsWhileAProcessComputesOrUsesCuda) {
  Background background;
  for (int seconds = 0; seconds < 60; ++seconds)
    EXPECT_TRUE(background.goes_on({{1, "python", 0.2 * seconds}}, false, seconds));
  for (int seconds = 60; seconds < 120; ++seconds) EXPECT_TRUE(background.goes_on({{1, "python", 12}}, true, seconds));
}

TEST(Background, GivesUpAnIdleServerAndNamesIt) {
  Background background;
  EXPECT_TRUE(background.goes_on({{1, "tensorboard", 3}}, false, 100));
  EXPECT_TRUE(background.goes_on({{1, "tensorboard", 3.1}}, false, 109));
  EXPECT_FALSE(background.goes_on({{1, "tensorboard", 3.1}}, false, 111));
  EXPECT_NE(background.warning().value_or("").find("tensorboard"), std::string::npos);
}

}  // namespace
}  // namespace roofcast::recorder
