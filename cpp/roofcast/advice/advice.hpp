// The advice folder finds what to change. A remedy looks at the Baseline, the launch as it is, for one cause of lost
// time. It edits a copy of the workload as the programmer would edit the kernel, runs the model on that, and makes a
// Proposal, which is held to the launch's Floor. `advise` keeps the proposals that gain enough, and ranks them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "roofcast/model/prediction.hpp"
#include "roofcast/whatif/scenario.hpp"

namespace roofcast {

/// A change must save this share of the time to be advised.
inline constexpr double least_advised_gain = 0.03;

/// Describes one change that a programmer could make. docs/advice.md says what each kind assumes.
struct Advice {
  std::string kind;
  double seconds = 0;  ///< The launch takes so long once the change is made.
  std::string text;
  SourceLine source;
  /// If set, the change has a cost that the model cannot see, so it gains at most this much.
  bool upper_bound = false;
  std::optional<Dim3> grid{};  ///< Grid and block are both set if the change is one of the launch.
  std::optional<Dim3> block{};
};

struct AdviceList {
  double seconds = 0;              ///< The kernel takes so long as it is.
  std::vector<Advice> items;       ///< The fastest comes first.
  std::string verdict;             ///< It says what only a rewrite gets past, and is empty while advice can gain much.
  std::vector<std::string> notes;  ///< They say what was tried and does not help.
};

/// Runs the model again for each remedy that applies. It may recompile a kernel under another register limit.
AdviceList advise(const Scenario& scenario);

}  // namespace roofcast
