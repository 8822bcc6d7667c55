#pragma once

#include <vector>

#include "roofcast/description/lower/registers.hpp"

namespace roofcast::description {

/// Adds the spills that the basic block needs under this allocation. Those that were given go to the `hottest` basic
/// block.
void add_spills(Plan& plan, std::vector<Run>& basic_block, const Pressure& pressure, const Allocation& allocation,
                bool hottest);

}  // namespace roofcast::description
