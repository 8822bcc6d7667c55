#pragma once

#include "roofcast/sass/grid/survey.hpp"

// A reduction's blocks each draw a *ticket* from a counter, and the one with the last ticket adds up all their results.
// It has few more instructions than the others, but it runs them alone, so it must not be lost among them.
namespace roofcast::sass {

/// Tells whether the block loads from global memory after it has drawn a ticket.
bool reads_after_ticket(const Probe& probe, const DecodedKernel& kernel);

/// Gives the blocks that draw the last tickets a share of their own, if they have none and do more than the others.
void add_last_blocks(Survey& survey, Probes& probes);

}  // namespace roofcast::sass
