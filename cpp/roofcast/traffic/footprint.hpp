#pragma once

namespace roofcast {

/// Holds what a launch accesses of one buffer, whatever the caches held.
struct Footprint {
  double bytes = 0;
  double written_bytes = 0;
  double room_bytes = 0;  ///< In L2 it takes whole lines, in each partition that reads them.
};

}  // namespace roofcast
