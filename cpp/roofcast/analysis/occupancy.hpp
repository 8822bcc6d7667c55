#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "roofcast/device/architecture.hpp"
#include "roofcast/workload/resources.hpp"

// The analyses need a card but no kernel, and each stands alone: occupancy, the cost of one warp's request, the
// roofline, latency hiding and transfers. A study varies one of them for a user; the model calls the same functions.
namespace roofcast {

inline constexpr std::array<std::string_view, 5> block_limit_names{"warps", "registers", "shared", "blocks",
                                                                   "barriers"};
inline constexpr int unlimited_blocks = std::numeric_limits<int>::max();

/// Holds the blocks that each resource alone would admit to an SM, or unlimited_blocks.
struct BlockLimits {
  int warps = 0;
  int registers = 0;
  int shared = 0;
  int blocks = 0;
  int barriers = 0;

  /// Returns them in the order of block_limit_names.
  [[nodiscard]] std::array<int, 5> values() const { return {warps, registers, shared, blocks, barriers}; }
};

struct Occupancy {
  int blocks_per_sm = 0;  ///< It is 0 if the launch cannot run.
  int warps_per_sm = 0;
  double fraction = 0;  ///< This share of the SM's warp slots is filled.
  BlockLimits limits;
  std::int64_t carveout_bytes = 0;  ///< The driver would choose this shared-memory configuration.
  std::int64_t l1_bytes = 0;        ///< The carveout leaves this much.
};

/// Allocates nothing, so that sweeps can call it freely.
Occupancy occupancy(const Architecture& architecture, std::int64_t block_threads, const Resources& resources);

/// Computes Occupancy::blocks_per_sm alone.
int blocks_per_sm(const Architecture& architecture, std::int64_t block_threads, const Resources& resources);

/// Names the BlockLimits that bind.
std::vector<std::string> limiters(const Occupancy& occupancy);

/// Returns the cause and the remedy, or an empty string if the block fits.
std::string why_block_cannot_launch(const Architecture& architecture, std::int64_t block_threads,
                                    const Resources& resources);

}  // namespace roofcast
