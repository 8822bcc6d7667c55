#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "roofcast/workload/workload.hpp"

namespace roofcast {

/// Tells how often each operation's warps come to it in one block, which is the product of the enclosing loops' trips.
std::vector<double> iterations_of(const BlockClass& block);

inline constexpr double instruction_bytes = 16;

struct CodeSize {
  double bytes = 0;
  std::vector<double> repeated_bytes;  ///< For each operation, this much code runs until it comes up again.
};

CodeSize code_size(const BlockClass& block);

/// Returns the trips of the loops around an operation, outermost first.
std::vector<double> trips_around(const BlockClass& block, int operation);

inline std::uint32_t mask_of_first(int warps) { return warps >= warp_size ? ~0U : (1U << warps) - 1; }

inline int warps_executing(const Operation& operation, int warps_per_block) {
  return std::popcount(operation.warp_mask & mask_of_first(warps_per_block));
}

/// Counts the instructions that each of its warps issues for an operation. The shared-memory half of an asynchronous
/// copy takes none, and all the rows of a bulk copy take one.
inline double instructions_of(const Operation& operation, const BlockClass& block) {
  if (operation.access < 0) return operation.count;
  const Access& access = block.accesses[operation.access];
  if (access.asynchronous && access.space == Space::shared) return 0;
  return access.bulk ? std::min(1.0F, operation.count) : operation.count;
}

}  // namespace roofcast
