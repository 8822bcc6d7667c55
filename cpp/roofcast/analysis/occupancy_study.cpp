#include "roofcast/analysis/occupancy_study.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "roofcast/base/format.hpp"

namespace roofcast {
namespace {

constexpr std::int64_t largest_amount = std::numeric_limits<int>::max();

std::int64_t checked_amount(const char* name, std::int64_t value, std::int64_t least = 0,
                            std::int64_t most = largest_amount) {
  if (value < least || value > most) fail("{} must lie between {} and {}, not {}", name, least, most, value);
  return value;
}

/// Finds the first amount in [low, high) that satisfies `holds`, or `high`. What holds for one amount holds for all
/// above.
template <class Holds>
std::int64_t first_amount(std::int64_t low, std::int64_t high, Holds holds) {
  while (low < high) {
    const std::int64_t middle = low + (high - low) / 2;
    if (holds(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

template <class OccupancyAt>
OccupancyCliffs cliffs_of(std::int64_t amount, std::int64_t least, std::int64_t most, OccupancyAt occupancy_at) {
  const auto step_at = [&](std::int64_t other) {
    const Occupancy there = occupancy_at(other);
    return OccupancyStep{other, there.blocks_per_sm, there.warps_per_sm};
  };
  const int blocks = step_at(amount).blocks_per_sm;
  const auto first_below = [&](int count) {
    return first_amount(least, most + 1, [&](std::int64_t other) { return step_at(other).blocks_per_sm < count; });
  };
  OccupancyCliffs cliffs{amount};
  if (const std::int64_t same = first_below(blocks + 1); same > least) cliffs.gain = step_at(same - 1);
  if (const std::int64_t fewer = first_below(blocks); fewer <= most) cliffs.loss = step_at(fewer);
  return cliffs;
}

void find_best_blocks(const Architecture& architecture, OccupancyStudy& study) {
  for (int threads = warp_size; threads <= architecture.threads_per_block; threads += warp_size) {
    const int warps = occupancy(architecture, threads, study.resources).warps_per_sm;
    if (warps > study.best_warps_per_sm) study.best_blocks.clear();
    study.best_warps_per_sm = std::max(study.best_warps_per_sm, warps);
    if (warps > 0 && warps == study.best_warps_per_sm) study.best_blocks.push_back(threads);
  }
}

}  // namespace

OccupancyCliffs register_cliffs(const Architecture& architecture, std::int64_t block_threads, Resources resources) {
  return cliffs_of(resources.registers, 1, architecture.registers_per_thread, [&](std::int64_t registers) {
    resources.registers = static_cast<int>(registers);
    return occupancy(architecture, block_threads, resources);
  });
}

OccupancyCliffs shared_cliffs(const Architecture& architecture, std::int64_t block_threads, Resources resources) {
  const std::int64_t total = std::exchange(resources.static_shared_bytes, 0) + resources.dynamic_shared_bytes;
  return cliffs_of(total, 0, architecture.shared_per_sm_bytes + 1, [&](std::int64_t bytes) {
    resources.dynamic_shared_bytes = bytes;
    return occupancy(architecture, block_threads, resources);
  });
}

std::int64_t thread_count(const Dim3& block) {
  constexpr std::int64_t longest_side = 1 << 20;
  for (const std::int64_t side : {block.x, block.y, block.z}) checked_amount("a block's side", side, 1, longest_side);
  return block.count();
}

OccupancyStudy study_occupancy(const Target& target, const LaunchAmounts& launch) {
  const Architecture& architecture = target.architecture;
  const std::int64_t block_threads = launch.block_threads;
  const Resources resources = checked_resources(launch);
  OccupancyStudy study{.target = target.title,
                       .warp_slots = architecture.threads_per_sm / warp_size,
                       .block_threads = block_threads,
                       .resources = resources,
                       .occupancy = occupancy(architecture, block_threads, resources),
                       .why_not = why_block_cannot_launch(architecture, block_threads, resources),
                       .registers = register_cliffs(architecture, block_threads, resources),
                       .shared = shared_cliffs(architecture, block_threads, resources)};
  find_best_blocks(architecture, study);
  return study;
}

Resources checked_resources(const LaunchAmounts& launch) {
  checked_amount("block", launch.block_threads, 1);
  Resources resources{.registers = static_cast<int>(checked_amount("registers", launch.registers)),
                      .static_shared_bytes = checked_amount("static shared memory", launch.static_shared_bytes),
                      .dynamic_shared_bytes = checked_amount("dynamic shared memory", launch.dynamic_shared_bytes),
                      .barriers = static_cast<int>(checked_amount("barriers", launch.barriers)),
                      .opt_in = launch.opt_in != 0};
  if (launch.carveout_percent != drivers_carveout) {
    resources.carveout_percent =
        static_cast<int>(checked_amount("the carve-out, in percent,", launch.carveout_percent, 0, 100));
  }
  return resources;
}

}  // namespace roofcast
