#pragma once

#include <string>
#include <utility>
#include <vector>

#include "roofcast/whatif/scenario.hpp"

namespace roofcast {

/// Values are as a user writes them: "2TB/s", "48KiB", or a multiple such as "1.5x". They apply in order.
using Settings = std::vector<std::pair<std::string, std::string>>;

/// This tells what some settings did.
struct Change {
  Settings settings;
  std::vector<std::string> notes{};
  bool upper_bound = false;  ///< The change has a cost that the model cannot see.
};

/// Applies `change.settings`, and fills in the rest of `change`. A key is a device figure, or one of registers,
/// shared_memory, static_shared, dynamic_shared and carveout.
Scenario with_settings(Scenario scenario, Change& change);

/// Throws for a key that is no device figure.
Device with_settings(Device device, const Settings& settings);

}  // namespace roofcast
