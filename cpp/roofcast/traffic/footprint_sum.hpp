#pragma once

#include <vector>

#include "roofcast/traffic/grid_reuse.hpp"
#include "roofcast/traffic/pools.hpp"

namespace roofcast {

/// Adds up what the classes of a launch access of each buffer. Together they access no more than the whole grid would
/// if all its blocks were of one class.
class FootprintSum {
 public:
  explicit FootprintSum(std::size_t buffers) : sums_(buffers), bounds_(buffers) {}

  void add(const BlockClass& block, const Streams& streams, const std::vector<GridReuse>& grid);
  void add(const BlockClass& block, const std::vector<Pool>& pools, const Caches& caches);

  [[nodiscard]] std::vector<Footprint> result() const;

 private:
  void add(int buffer, const Footprint& own, double grid_factor);

  std::vector<Footprint> sums_;
  std::vector<Footprint> bounds_;
};

/// Returns the sum over the buffers.
Footprint total_of(std::span<const Footprint> footprints);

}  // namespace roofcast
