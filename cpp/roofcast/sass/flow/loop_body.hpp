#pragma once

#include "roofcast/sass/run/machine.hpp"

// This folder follows the flow of control. A *call* moves threads through a function's nodes, and hands each loop to a
// *loop walk*, which runs a few *iterations* and skips the others: exactly where only linear counters steer it (the
// *horizon* is the first iteration in which one of their comparisons turns), and otherwise by a census and a sample of
// its iterations, for which a *scout* reads them. The *progression* moves the registers over what is skipped. In the
// end the iterations are *folded* into one loop for each path that they took.
namespace roofcast::sass {

/// Joins the code of a loop with the threads that are in it.
class LoopBody {
 public:
  LoopBody(const Function& owner, int number) : function(owner), index(number), code(owner.loops[number]) {}
  LoopBody(const LoopBody&) = delete;
  LoopBody& operator=(const LoopBody&) = delete;
  virtual ~LoopBody() = default;

  /// Returns those that are about to start an iteration.
  [[nodiscard]] virtual const Mask& threads() const = 0;
  [[nodiscard]] virtual bool unfinished() const = 0;
  /// Returns the last instruction.
  [[nodiscard]] virtual const Instruction& closing() const = 0;
  /// Runs one iteration, and returns the taint of its exit conditions. With `leave`, it is the last for all threads.
  virtual Taint iterate(bool leave) = 0;
  /// Tells whether a comparison went into those conditions. Its bit alone would also fit a guard that shares it.
  [[nodiscard]] bool ends_by(const Comparison& comparison, Taint exits) const {
    return comparison.feeds(exits, axis) && !code.inner_comparisons.contains(comparison.effect->word);
  }

  const Function& function;
  const int index;
  const CodeLoop& code;
  Taint axis = 0;  ///< This bit marks what varies from one iteration to the next.
};

/// Gives a loop its axis for as long as it is open, and afterwards takes that out of all taints.
class OpenAxis {
 public:
  OpenAxis(Machine& machine, LoopBody& body)
      : depth(std::popcount(machine.open_loops)),
        number(taint::grid_axes + std::min(depth, taint::loop_axes - 1)),
        outer_loops(machine.open_loops),
        machine_(machine) {
    body.axis = taint::varies(number);
    machine.open_loops |= body.axis;
  }
  OpenAxis(const OpenAxis&) = delete;
  OpenAxis& operator=(const OpenAxis&) = delete;

  ~OpenAxis() {
    machine_.open_loops = outer_loops;
    machine_.storing_loops &= outer_loops;
    if (is_shared()) return;
    // To a scout, a stale value is the host's, and outlives this loop.
    const Taint stale = machine_.tally == nullptr ? taint::stale : 0;
    machine_.forget(taint::non_affine(taint::varies(number)) |
                    (depth == 0 ? taint::any_comparison | taint::published | stale : 0));
  }

  /// Loops that are nested deeper than there are axes share the last one, and cannot be skipped.
  [[nodiscard]] bool is_shared() const { return depth >= taint::loop_axes; }

  const int depth;
  const int number;
  const Taint outer_loops;

 private:
  Machine& machine_;
};

}  // namespace roofcast::sass
