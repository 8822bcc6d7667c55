#pragma once

#include <optional>
#include <vector>

#include "roofcast/traffic/traffic.hpp"

namespace roofcast {

struct HitRates {
  double l1 = 0;
  double l2 = 0;
};

/// Returns one for each access. Follows one thread through its stack frame, and finds how much of it the thread
/// accesses between two uses of a word. Returns nothing for accesses to other memory, or to words that follow data or
/// differ between lanes.
std::vector<std::optional<HitRates>> frame_hit_rates(const BlockTraffic& traffic, std::int64_t frame_bytes,
                                                     const Caches& caches);

}  // namespace roofcast
