#pragma once

#include <vector>

#include "roofcast/description/lower/activity.hpp"

namespace roofcast::description {

/// Describes blocks that do about the same work.
struct BlockKind {
  BlockState example;
  double blocks = 0;
  double launch_position = 0;
  double scale = 1;  ///< It divides their mean work by the example's.
};

/// Returns a few kinds that add up to the grid, the weightiest first.
std::vector<BlockKind> block_kinds(const Plan& plan, Sampler& sampler, Surveyor& surveyor);

}  // namespace roofcast::description
