#pragma once

#include "roofcast/sass/run/machine.hpp"

namespace roofcast::sass {

/// Runs the kernel from its entry on a machine that has been started.
void run_kernel(Machine& machine);

struct IterationRun {
  Mask staying;  ///< These lanes would start another.
  Taint exits = 0;
};

/// Runs one iteration of a loop, and nothing after it.
IterationRun run_iteration(Machine& machine, const Function& function, int loop, const Mask& mask);

}  // namespace roofcast::sass
