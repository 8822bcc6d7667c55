#pragma once

#include <vector>

#include "roofcast/sass/grid/block_steps.hpp"

namespace roofcast::sass {

/// Measures, by form, what a block's scattered accesses touch again more often than chance would have it. It is read
/// off the addresses that the walk saw, in this block and in distant ones.
std::vector<Locality> measure_locality(const Probes& probes, const Probe& probe,
                                       const std::vector<GridMotion>& motions);

}  // namespace roofcast::sass
