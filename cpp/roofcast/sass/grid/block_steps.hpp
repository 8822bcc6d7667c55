#pragma once

#include <vector>

#include "roofcast/sass/grid/probes.hpp"

namespace roofcast::sass {

/// Describes how a memory instruction's address moves over the grid.
struct GridMotion {
  std::vector<Step> steps;
  Extent scatter{};
  bool permutes = false;  ///< Whole blocks are dealt over the region, by no chance.
};

/// Finds the motions, by form, of the global and texture accesses of the given blocks, of which the weightiest comes
/// first.
std::vector<GridMotion> find_grid_motions(Probes& probes, const std::vector<const Probe*>& typical);

}  // namespace roofcast::sass
