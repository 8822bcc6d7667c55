#pragma once

#include <memory>
#include <set>
#include <string>

#include "roofcast/sass/run/launch_memory.hpp"
#include "roofcast/sass/run/patterns.hpp"
#include "roofcast/sass/run/tally.hpp"
#include "roofcast/sass/run/value.hpp"

namespace roofcast::sass {

class Machine;

/// Effort is counted, not timed, so that a walk repeats exactly. A unit is about a nanosecond.
using Effort = i64;
inline constexpr Effort microsecond = 1000;
inline constexpr Effort millisecond = 1000 * microsecond;

/// The blocks of one walk share this.
struct World {
  World(const DecodedKernel& decoded, const BoundLaunch& bound, bool every_iteration);
  ~World();

  const DecodedKernel& kernel;
  const BoundLaunch& launch;
  bool exhaustive;
  int threads;
  bool blocks_publish;
  LaunchMemory memory;
  Patterns patterns;
  Effort effort = 0;
  Effort reserve;  ///< This is left for looking harder where a doubt remains. It is no part of `effort`.
  std::vector<Branching> branchings;       ///< There is one for each basic block.
  Taint published_sources = 0;             ///< Through these buffers blocks tell each other their progress.
  std::set<const CodeLoop*> proven_loops;  ///< These once ran in full, and ended as their counter foretold.
  std::set<std::string> assumptions;
  std::set<std::string> warnings;
  std::set<int> overrun_buffers;

  /// One closer look may take this much of it, so that later ones get some too.
  [[nodiscard]] double share_of_reserve() const { return static_cast<double>(std::max<Effort>(reserve, 0)) / 2; }
  /// Moves the effort since it stood at `before` to the reserve's account.
  void charge_reserve(Effort before) { reserve -= std::exchange(effort, before) - before; }

  /// Returns the one machine on which scouts run, which is made on first use.
  Machine& scouting_machine();

  /// The result reads "at line 12 of scan.cu", or gives the address where there is no line information.
  [[nodiscard]] std::string place_of(const Instruction& instruction) const;

 private:
  std::unique_ptr<Machine> scouting_machine_;
};

}  // namespace roofcast::sass
