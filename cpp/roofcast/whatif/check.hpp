#pragma once

#include <optional>
#include <string>
#include <vector>

#include "roofcast/whatif/outcome.hpp"

namespace roofcast {

struct CheckRules {
  bool allow_spills = false;
  double least_occupancy_percent = 25;
  double least_coalescing_percent = 50;  ///< This is the share of the touched sectors that global accesses need.
  double most_slowdown_percent = 5;
  std::optional<Outcome> baseline{};
  bool allow_warnings = false;
  bool allow_harmless_occupancy = false;   ///< A low one passes unless latency is the bottleneck.
  bool allow_harmless_coalescing = false;  ///< A poor one passes if L1 makes up for it, and is not the bottleneck.
};

struct CheckFinding {
  std::string rule;  ///< It is run, warnings, memory, spills, occupancy, coalescing or slowdown.
  std::string kernel;
  bool passed = true;
  double value = 0;  ///< It is a percentage, the bytes to spare, the spill instructions that run, or else 1.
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
