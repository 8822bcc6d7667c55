#pragma once

#include <cstdint>
#include <span>

#include "roofcast/analysis/occupancy_study.hpp"

namespace roofcast {

/// Each column has a value per launch, or one for all.
using LaunchColumns = GivenLaunches<std::span<const std::int64_t>>;

/// Each has one place per launch.
struct OccupancyColumns {
  std::span<std::int32_t> blocks_per_sm;
  std::span<std::int32_t> warps_per_sm;
  std::span<std::int32_t> l1_bytes;
  std::span<std::int8_t> limiter;  ///< Each indexes the first of block_limit_names that binds.
};

/// Throws as checked_resources does.
void occupancies(const Architecture& architecture, const LaunchColumns& launches, const OccupancyColumns& results);

}  // namespace roofcast
