#pragma once

#include <string>
#include <vector>

#include "roofcast/whatif/scenario.hpp"

namespace roofcast {

/// This is the launch's time on a card that has one thing twice as good.
struct HardwareGain {
  std::string figure;  ///< This is a key that can be set.
  std::string title;
  double factor = 2;  ///< It is 0.5 for a delay.
  double seconds = 0;
};

struct Sensitivity {
  double seconds = 0;
  std::vector<HardwareGain> gains;  ///< The fastest comes first.
};

Sensitivity sensitivity(const Scenario& scenario);

}  // namespace roofcast
