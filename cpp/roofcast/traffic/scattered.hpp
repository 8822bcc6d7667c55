#pragma once

#include "roofcast/traffic/grid_reuse.hpp"
#include "roofcast/traffic/pools.hpp"

namespace roofcast {

/// Returns what the pools keep in L2 while a wave runs.
double scattered_l2_bytes(const std::vector<Pool>& pools, const Caches& caches);

/// Returns what the blocks of one class access of a pool.
Footprint footprint_of(const Pool& pool, const BlockClass& block, const Caches& caches);

/// Fills in the transfers of the pools' accesses. They compete for the caches with each other and with the streams.
void add_scattered_transfers(BlockTraffic& traffic, const std::vector<Pool>& pools, const Streams& streams,
                             const std::vector<GridReuse>& grid, const Caches& caches);

}  // namespace roofcast
