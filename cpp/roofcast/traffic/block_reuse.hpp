#pragma once

#include <vector>

#include "roofcast/traffic/access_cost.hpp"
#include "roofcast/traffic/grid_reuse.hpp"

namespace roofcast {

/// Holds the share of some data that a cache misses because the block has not accessed it before, and the share that it
/// misses although the block has.
struct Misses {
  double first_access = 1;
  double evicted = 0;

  /// Of what seemed new, `share` turns out to have been accessed before.
  void reuse(double share, double hit_rate) {
    evicted += first_access * share * (1 - hit_rate);
    first_access *= 1 - share;
  }
};

/// Describes one stream's accesses between two loop boundaries.
struct Segment {
  int stream = 0;
  std::vector<int> operations;
  Coverage covered;                ///< One iteration covers this.
  double requested_sectors = 0;    ///< One iteration asks for so many.
  std::vector<double> new_shares;  ///< Each operation has its part of the distinct sectors, and they add up to 1.
  double repeat_l1_hit_rate = 1;   ///< It applies to sectors that the segment asks for more than once.
  double repeat_l2_hit_rate = 1;
  Misses l1;  ///< These are shares of covered.sectors.
  Misses l2;  ///< These are shares of covered.bursts.
};

/// Finds the reuse between a block's iterations and between the successive parts of its program.
std::vector<Segment> block_reuse(const BlockClass& block, const std::vector<AccessCost>& costs, const Streams& streams,
                                 const std::vector<GridReuse>& grid, const Caches& caches);

}  // namespace roofcast
