#pragma once

#include <vector>

#include "roofcast/sass/grid/probes.hpp"

// This folder covers the grid. A *probe* is a block that was run. The *survey* finds which probes stand for how many
// blocks, by the census and sample of sampling/. More probes then show each address's *motion* from block to block, and
// the *locality* of those that scatter. The *emitter* writes probes out as the classes of a workload.
namespace roofcast::sass {

/// Describes the blocks that one probe stands for.
struct Share {
  const Probe* probe = nullptr;
  double blocks = 0;
  double launch_position = 0.5;
  double scale = 1;  ///< Their mean size is this many times the probe's.
};

struct Survey {
  std::vector<Share> shares;     ///< They add up to the grid, and inner blocks come first.
  std::vector<BlockIndex> ends;  ///< Holds the last block of each stratum.
  double size = 0;               ///< It covers all blocks.
  Doubt doubt;                   ///< It concerns that size.
  double tolerated_deviation = 0;
};

Survey survey_grid(Probes& probes);

}  // namespace roofcast::sass
