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
  double launch_room_bytes = 0;  ///< The room is in L2. It is 0 if another stream stands for the buffer.
  double l2_share = 1;           ///< No block on its SM has brought this share of a block's first accesses into L1.
  double merged_share = 1;       ///< This is the same for the blocks of all the SMs whose reads merge.
  double dram_share = 1;         ///< This share remains of the L2 misses that a block would have alone.
  /// This share of them still waits for DRAM, if only for a miss that another block began.
  double waiting_share = 1;
  /// An SM's blocks put so many bytes into L1 for each byte that one of them accesses.
  double l1_competition = 0;
  double l2_competition = 0;  ///< This is the same for the wave and L2.
};

/// Returns one for each stream. `class_share` is the part of the grid that these accesses stand for, and
/// `other_l2_bytes` is what scattered and local accesses keep in L2.
std::vector<GridReuse> grid_reuse(const Streams& streams, const Caches& caches, double class_share,
                                  double other_l2_bytes);

}  // namespace roofcast
