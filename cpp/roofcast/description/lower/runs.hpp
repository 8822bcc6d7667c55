#pragma once

#include <span>
#include <vector>

#include "roofcast/description/plan/plan.hpp"

namespace roofcast::description {

/// A run is one operation of the final program, or the start or end of a loop. It is the same for every block.
struct Run {
  enum class Kind : std::uint8_t { operation, loop_start, loop_end };

  Kind kind = Kind::operation;
  Operation operation;
  int guard = -1;
  int loop = -1;  ///< This is the innermost loop around an operation, or the one that starts or ends.
  int reference = -1;
  int tile_registers = 1;
  int held_registers = 0;
  int width_bytes = 0;
  std::vector<Step> steps;    ///< Its unrolled copies cover these positions.
  double kept_registers = 0;  ///< __ldg keeps its place in the order, so repeated values wait in registers.
  float addresses = 0;        ///< Those need so many base addresses in registers.
};

/// Returns the unrolled copies of an action, less those that the compiler would share or merge. `loops` are the
/// enclosing ones, outermost first.
Run run_of(const Plan& plan, const Action& action, std::span<const int> loops);

/// Drops loads that repeat an earlier one of the basic block, and joins neighbouring accesses to shared memory.
void merge_accesses(const Plan& plan, std::vector<Run>& basic_block);

/// Returns the loops whose counters reach the address through something other than a stride.
Dependence irregular_loops(const Symbols& symbols, const Linear& address);

/// Returns the counter's term in the address. Its factor is 0 if there is none.
Term counter_term(const Linear& address, const PlannedLoop& loop);

}  // namespace roofcast::description
