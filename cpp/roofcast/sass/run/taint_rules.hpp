#pragma once

#include "roofcast/sass/run/machine.hpp"

// These rules give a result its taint. They read the machine's values, and no word depends on them.
namespace roofcast::sass {

Taint taint_of(const Machine& machine, const Effect& effect);

/// Returns the taint of the words that a load has found, whatever led it there.
Taint taint_of_contents(const Machine& machine, const Addresses& at, const Memories::Found& found);

/// Returns the taint of a load's result. It also notes the buffers through which blocks tell each other their progress.
Taint taint_of_load(const Machine& machine, const Addresses& at, const Memories::Found& found, Taint contents);

/// Marks the results of an exchange between lanes, unless each lane has got its own value back.
void mark_exchanged(Machine& machine, const Effect& effect, const Mask& mask);

}  // namespace roofcast::sass
