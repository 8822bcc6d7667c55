#pragma once

#include <vector>

#include "roofcast/traffic/streams.hpp"

namespace roofcast {

/// Holds which of a stream's accesses in a stretch of code come first to their sectors, and how soon the others follow.
struct Order {
  std::vector<double> new_shares;  ///< Each operation has one, and they add up to 1.
  double lines_between_uses = 0;   ///< This is a mean, in lines of this stream.
};

/// Looks a few sectors of each access up in the accesses before it.
Order order_within(const std::vector<int>& operations, const BlockClass& block, const Streams& streams);

}  // namespace roofcast
