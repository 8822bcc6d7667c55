#pragma once

#include <cstdint>
#include <span>

#include "roofcast/base/geometry.hpp"
#include "roofcast/workload/access.hpp"

namespace roofcast {

/// Each lane has a byte address, or inactive_lane.
using LaneAddresses = std::span<const std::int64_t, warp_size>;

/// Tells what one warp's access to global or local memory costs in L1. All is zero if no lane is active.
struct CacheRequest {
  int useful_bytes = 0;  ///< Each byte asked for counts once.
  int sectors = 0;
  int partial_sectors = 0;  ///< Some bytes of these are not asked for.
  int lines = 0;
  int tag_wavefronts = 0;
  int data_wavefronts = 0;  ///< Each is a pass through the banks.
};

/// Throws unless a lane can load or store that many bytes at once.
void check_lane_width(int width_bytes);

CacheRequest cache_request(LaneAddresses addresses, int width_bytes, Direction direction);

/// Tells how many neighbouring lanes the shared-memory banks serve together. Only those can conflict.
int shared_group_lanes(LaneAddresses addresses, int width_bytes, Direction direction, bool matrix = false);

/// Counts passes through the shared-memory banks. Atomics never share a word; `matrix` is ldmatrix or stmatrix.
int shared_wavefronts(LaneAddresses addresses, int width_bytes, Direction direction, bool matrix = false);

/// Counts the passes that the same lanes would take with no bank conflict.
int ideal_shared_wavefronts(LaneAddresses addresses, int width_bytes, Direction direction, bool matrix = false);

/// A constant load serialises over these.
int distinct_addresses(LaneAddresses addresses);

/// An atomic serialises over the lanes on one address.
int lanes_on_busiest_address(LaneAddresses addresses);

}  // namespace roofcast
