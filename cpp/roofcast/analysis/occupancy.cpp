#include "roofcast/analysis/occupancy.hpp"

#include <algorithm>

#include "roofcast/base/format.hpp"
#include "roofcast/base/geometry.hpp"
#include "roofcast/base/units.hpp"

namespace roofcast {
namespace {

constexpr int barriers_per_block = 16;  // See PTX ISA, "bar".

// These run per launch of a sweep, and a 32-bit division is the faster one.
int quotient(std::int64_t value, std::int64_t divisor) {
  return static_cast<int>(static_cast<std::uint32_t>(value) / static_cast<std::uint32_t>(divisor));
}

/// A device file's allocation units and scheduler count are powers of two.
std::int64_t aligned(std::int64_t value, std::int64_t unit) { return (value + unit - 1) & -unit; }

std::int64_t shared_limit_bytes(const Architecture& architecture, const Resources& resources) {
  return std::min(resources.opt_in ? architecture.shared_opt_in_bytes : architecture.shared_per_block_bytes,
                  architecture.shared_per_sm_bytes - architecture.shared_reserved_bytes);
}

bool shared_fits(const Architecture& architecture, const Resources& resources) {
  const std::int64_t limit = shared_limit_bytes(architecture, resources);
  return resources.static_shared_bytes >= 0 && resources.dynamic_shared_bytes >= 0 &&
         resources.dynamic_shared_bytes <= limit - resources.static_shared_bytes;
}

std::int64_t allocated_shared_bytes(const Architecture& architecture, const Resources& resources) {
  return aligned(resources.static_shared_bytes + resources.dynamic_shared_bytes + architecture.shared_reserved_bytes,
                 architecture.shared_allocation_bytes);
}

std::int64_t carveout_holding(const Architecture& architecture, std::int64_t bytes) {
  for (const std::int64_t carveout : architecture.carveouts_bytes) {
    if (carveout >= bytes) return carveout;
  }
  return architecture.shared_per_sm_bytes;
}

/// A preference is rounded up to a configuration, and overruled where one block needs more.
std::int64_t preferred_carveout(const Architecture& architecture, int percent, std::int64_t block_bytes) {
  return carveout_holding(architecture, std::max(block_bytes, percent * architecture.shared_per_sm_bytes / 100));
}

/// With no preference the driver keeps room for over twice the resident blocks, up to half of the memory, unless one
/// block fills the SM or the blocks are of the largest size. The rule is fitted on h100-counters.jsonl.
std::int64_t default_carveout(const Architecture& architecture, std::int64_t block_threads, int blocks,
                              std::int64_t block_bytes) {
  const std::int64_t needed = blocks * block_bytes;
  if (blocks == 1 || block_threads == architecture.threads_per_block) return carveout_holding(architecture, needed);
  const std::int64_t roomy =
      std::min({2 * needed + 1, architecture.blocks_per_sm * block_bytes, architecture.l1_and_shared_bytes / 2});
  return carveout_holding(architecture, std::max(needed, roomy));
}

int shared_limit(const Architecture& architecture, const Resources& resources) {
  if (!shared_fits(architecture, resources)) return 0;
  const std::int64_t bytes = allocated_shared_bytes(architecture, resources);
  if (bytes == 0) return unlimited_blocks;
  if (!resources.carveout_percent) return quotient(architecture.shared_per_sm_bytes, bytes);
  return quotient(preferred_carveout(architecture, *resources.carveout_percent, bytes), bytes);
}

std::int64_t allocated_registers(const Architecture& architecture, std::int64_t per_thread) {
  return aligned(per_thread * warp_size, architecture.register_allocation_unit);
}

/// Each scheduler has its own part of the register file, and a warp lives in one.
int register_limit(const Architecture& architecture, std::int64_t warps, int registers) {
  if (registers == 0) return unlimited_blocks;
  const std::int64_t per_warp = allocated_registers(architecture, registers);
  if (registers < 0 || per_warp > allocated_registers(architecture, architecture.registers_per_thread)) return 0;
  if (per_warp * aligned(warps, architecture.schedulers) > architecture.registers_per_block) return 0;
  const int warps_per_scheduler = quotient(architecture.registers_per_sm, per_warp * architecture.schedulers);
  return quotient(std::int64_t{warps_per_scheduler} * architecture.schedulers, warps);
}

int barrier_limit(const Architecture& architecture, int barriers) {
  if (barriers < 0 || barriers > barriers_per_block) return 0;
  if (barriers == 0 || architecture.barriers_per_sm == 0) return unlimited_blocks;
  return quotient(architecture.barriers_per_sm, barriers);
}

BlockLimits block_limits(const Architecture& architecture, std::int64_t block_threads, const Resources& resources) {
  const bool size_allowed = block_threads >= 1 && block_threads <= architecture.threads_per_block;
  const std::int64_t warps = size_allowed ? ceil_div(block_threads, warp_size) : 1;
  return {.warps = size_allowed ? quotient(architecture.threads_per_sm / warp_size, warps) : 0,
          .registers = register_limit(architecture, warps, resources.registers),
          .shared = shared_limit(architecture, resources),
          .blocks = architecture.blocks_per_sm,
          .barriers = barrier_limit(architecture, resources.barriers)};
}

int tightest(const BlockLimits& limits) {
  return std::min(std::min(std::min(limits.warps, limits.registers), std::min(limits.shared, limits.blocks)),
                  limits.barriers);
}

std::string why_registers_do_not_fit(const Architecture& architecture, std::int64_t block_threads, int registers) {
  const std::int64_t warps = ceil_div(block_threads, warp_size);
  int most = architecture.registers_per_thread;
  while (register_limit(architecture, warps, most) == 0) --most;
  return formatted(
      "{} registers per thread do not fit a block of {} threads, which can have {}: use a smaller block, or cap them "
      "with __launch_bounds__ or -maxrregcount",
      registers, block_threads, most);
}

std::string why_shared_does_not_fit(const Architecture& architecture, const Resources& resources) {
  Resources opted_in = resources;
  opted_in.opt_in = true;
  return formatted("{} bytes of static and {} of dynamic shared memory exceed the {} that a block can have: {}",
                   resources.static_shared_bytes, resources.dynamic_shared_bytes,
                   format_bytes(static_cast<double>(shared_limit_bytes(architecture, resources))),
                   shared_fits(architecture, opted_in)
                       ? "opt in to more with cudaFuncAttributeMaxDynamicSharedMemorySize"
                       : "use smaller tiles or fewer stages");
}

}  // namespace

int blocks_per_sm(const Architecture& architecture, std::int64_t block_threads, const Resources& resources) {
  return tightest(block_limits(architecture, block_threads, resources));
}

Occupancy occupancy(const Architecture& architecture, std::int64_t block_threads, const Resources& resources) {
  Occupancy result{.limits = block_limits(architecture, block_threads, resources)};
  result.blocks_per_sm = tightest(result.limits);
  if (result.blocks_per_sm == 0) return result;
  result.warps_per_sm = result.blocks_per_sm * static_cast<int>(ceil_div(block_threads, warp_size));
  result.fraction = static_cast<double>(result.warps_per_sm) * warp_size / architecture.threads_per_sm;
  const std::int64_t block_bytes = allocated_shared_bytes(architecture, resources);
  result.carveout_bytes = resources.carveout_percent
                              ? preferred_carveout(architecture, *resources.carveout_percent, block_bytes)
                              : default_carveout(architecture, block_threads, result.blocks_per_sm, block_bytes);
  result.l1_bytes = architecture.l1_and_shared_bytes - result.carveout_bytes;
  return result;
}

std::vector<std::string> limiters(const Occupancy& occupancy) {
  const auto limits = occupancy.limits.values();
  std::vector<std::string> names;
  for (std::size_t limit = 0; limit < limits.size(); ++limit) {
    if (limits[limit] == occupancy.blocks_per_sm) names.emplace_back(block_limit_names[limit]);
  }
  return names;
}

std::string why_block_cannot_launch(const Architecture& architecture, std::int64_t block_threads,
                                    const Resources& resources) {
  const BlockLimits limits = block_limits(architecture, block_threads, resources);
  if (limits.warps == 0) {
    return formatted("a block of {} threads is impossible: use 1 to {}", block_threads,
                     std::min(architecture.threads_per_block, architecture.threads_per_sm));
  }
  if (limits.registers == 0) return why_registers_do_not_fit(architecture, block_threads, resources.registers);
  if (limits.shared == 0) return why_shared_does_not_fit(architecture, resources);
  if (limits.barriers == 0) {
    return formatted("a block cannot have {} barriers: use at most {}", resources.barriers, barriers_per_block);
  }
  return {};
}

}  // namespace roofcast
