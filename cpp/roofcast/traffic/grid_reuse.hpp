#pragma once

#include <vector>

#include "roofcast/traffic/caches.hpp"
#include "roofcast/traffic/streams.hpp"

namespace roofcast {

/// Holds what a stream gains from the other blocks of the launch.
struct GridReuse {
  Coverage block;
  Coverage wave;
  Coverage launch;
  double launch_room_bytes = 0;  ///< in L2; 0 if another stream stands for the buffer
  double l2_share = 1;           ///< of a block's first accesses, those that no block on its SM has brought into L1
  double merged_share = 1;       ///< the same for the blocks of all the SMs whose reads merge
  double dram_share = 1;         ///< of a block's L2 misses were it alone, those that remain
  double waiting_share = 1;      ///< and those that still wait for DRAM, if only for a miss that another block began
  double l1_competition = 0;     ///< bytes that an SM's blocks put into L1 for each byte that one of them accesses
  double l2_competition = 0;     ///< the same for the wave and L2
};

/// Returns one for each stream. `class_share` is the part of the grid that these accesses stand for, and
/// `other_l2_bytes` is what scattered and local accesses keep in L2.
std::vector<GridReuse> grid_reuse(const Streams& streams, const Caches& caches, double class_share,
                                  double other_l2_bytes);

}  // namespace roofcast
