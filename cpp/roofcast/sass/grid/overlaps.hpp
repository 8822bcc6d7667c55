#pragma once

#include <vector>

#include "roofcast/workload/workload.hpp"

// Some accesses seem to go over the same addresses again and again, though they do not.
namespace roofcast::sass {

struct AccessPlace {
  std::size_t block_class = 0;
  std::size_t operation = 0;
};

/// In a persistent kernel, a tile is picked by splitting a sum of the block's index and a loop's counter. Its digits
/// over the grid and its mean stride in the loop were found apart, and overlap when put together. Where such accesses
/// move a buffer about once, makes them cover it in some order instead.
void untangle_tile_orders(Workload& workload, const std::vector<AccessPlace>& tiled);

}  // namespace roofcast::sass
