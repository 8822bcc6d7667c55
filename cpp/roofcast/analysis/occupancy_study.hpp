#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "roofcast/analysis/occupancy.hpp"
#include "roofcast/base/geometry.hpp"
#include "roofcast/device/catalog.hpp"

namespace roofcast {

/// Gives an amount of a resource at which the resident blocks change, and what they change to.
struct OccupancyStep {
  std::int64_t amount = 0;
  int blocks_per_sm = 0;
  int warps_per_sm = 0;
};

struct OccupancyCliffs {
  std::int64_t amount = 0;  ///< The launch uses this much.
  /// This is the largest amount that admits more blocks, if this resource alone can.
  std::optional<OccupancyStep> gain;
  std::optional<OccupancyStep> loss;  ///< This is the smallest amount that admits fewer.
};

/// The amounts are registers per thread.
OccupancyCliffs register_cliffs(const Architecture& architecture, std::int64_t block_threads, Resources resources);

/// The amounts are bytes per block, static and dynamic together.
OccupancyCliffs shared_cliffs(const Architecture& architecture, std::int64_t block_threads, Resources resources);

struct OccupancyStudy {
  std::string target;  ///< It holds the card's title, or the architecture's name.
  int warp_slots = 0;
  std::int64_t block_threads = 0;
  Resources resources;
  Occupancy occupancy;
  std::string why_not;  ///< It is empty if the launch can run.
  OccupancyCliffs registers;
  OccupancyCliffs shared;
  /// These sizes, in ascending order, keep most warps resident with the same resources.
  std::vector<int> best_blocks;
  int best_warps_per_sm = 0;
};

inline constexpr std::int64_t drivers_carveout = -1;  // CUDA uses the same value.

/// Holds launches as a user gives them.
template <class Amount>
struct GivenLaunches {
  Amount block_threads;
  Amount registers;
  Amount static_shared_bytes;
  Amount dynamic_shared_bytes;
  Amount carveout_percent;
  Amount barriers;
  Amount opt_in;
};

using LaunchAmounts = GivenLaunches<std::int64_t>;

/// Throws if a side is not positive or the block is far beyond any limit.
std::int64_t thread_count(const Dim3& block);

/// Throws for a value that means nothing, such as a negative size.
Resources checked_resources(const LaunchAmounts& launch);

/// Throws likewise. A launch that only asks for too much gets no blocks, and the reason.
OccupancyStudy study_occupancy(const Target& target, const LaunchAmounts& launch);

}  // namespace roofcast
