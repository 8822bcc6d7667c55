#pragma once

#include <string>
#include <vector>

#include "roofcast/whatif/scenario.hpp"

namespace roofcast {

/// This is the launch's time on a card that has one thing twice as good.
struct HardwareGain {
  std::string figure;  ///< a key that can be set
  std::string title;
  double factor = 2;  ///< 0.5 for a delay
  double seconds = 0;
};

struct Sensitivity {
  double seconds = 0;
  std::vector<HardwareGain> gains;  ///< fastest first
};

Sensitivity sensitivity(const Scenario& scenario);

}  // namespace roofcast
