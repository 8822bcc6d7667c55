#pragma once

#include "roofcast/sass/flow/loop_body.hpp"

namespace roofcast::sass {

/// Runs a few iterations, skips those that it can account for, and leaves a summary in the trace.
void walk_loop(Machine& machine, LoopBody& body);

/// Does the same for a scout, which only needs each lane's work roughly.
void scout_loop(Machine& machine, LoopBody& body);

/// Tells whether the block has had all the effort that it may. Loops and calls are then cut off.
bool is_exhausted(const Machine& machine);

}  // namespace roofcast::sass
