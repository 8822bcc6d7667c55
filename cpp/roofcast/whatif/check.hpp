#pragma once

#include <optional>
#include <string>
#include <vector>

#include "roofcast/whatif/outcome.hpp"

namespace roofcast {

struct CheckRules {
  bool allow_spills = false;
  double least_occupancy_percent = 25;
  double least_coalescing_percent = 50;  ///< the sectors that global accesses need, over those that they touch
  double most_slowdown_percent = 5;
  std::optional<Outcome> baseline{};
  bool allow_warnings = false;
  bool allow_harmless_occupancy = false;   ///< a low one passes unless latency is the bottleneck
  bool allow_harmless_coalescing = false;  ///< a poor one passes if L1 makes up for it, and is not the bottleneck
};

struct CheckFinding {
  std::string rule;  ///< run, warnings, memory, spills, occupancy, coalescing or slowdown
  std::string kernel;
  bool passed = true;
  double value =
      0;  ///< 1 for a failure or a warning, the bytes to spare, the spill instructions that run, or a percentage
  std::string text;
  SourceLine source{};
};

struct Check {
  std::string device;
  std::vector<CheckFinding> findings;

  [[nodiscard]] int failures() const;
};

/// A least percentage that is left unset keeps its default, and passes what costs no time.
CheckRules rules_with(std::optional<double> occupancy_percent, std::optional<double> coalescing_percent);

/// Throws for a limit that means nothing, or a baseline of another card.
Check check(const Outcome& outcome, const CheckRules& rules);

}  // namespace roofcast
