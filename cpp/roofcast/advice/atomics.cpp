#include <algorithm>
#include <set>

#include "roofcast/advice/edits.hpp"
#include "roofcast/advice/remedy.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/base/units.hpp"
#include "roofcast/workload/program.hpp"

namespace roofcast::advice {
namespace {

constexpr Token combined_token = token_count - 1;
constexpr std::uint16_t combined_wait = 1U << combined_token;

double active_threads(const Pattern& pattern) {
  return static_cast<double>(std::ssize(pattern) - std::count(pattern.begin(), pattern.end(), inactive_lane));
}

/// Of each run of `group` threads, only the first on each address stays active.
Pattern one_per_address(Pattern addresses, std::size_t group) {
  std::set<std::int64_t> seen;
  for (std::size_t thread = 0; thread < addresses.size(); ++thread) {
    if (thread % group == 0) seen.clear();
    if (!seen.insert(addresses[thread]).second) addresses[thread] = inactive_lane;
  }
  return addresses;
}

/// Returns the trips of the enclosing loops over which the address stays the same.
double trips_on_one_address(const MemoryUse& use) {
  const std::vector<double> trips = trips_around(*use.block, use.operation_index);
  const std::vector<std::int64_t>& strides = use.access->loop_strides_bytes;
  double product = 1;
  for (std::size_t level = 0; level < trips.size() && use.access->samples.empty(); ++level) {
    if (level >= strides.size() || strides[level] == 0) product *= std::max(1.0, trips[level]);
  }
  return product;
}

bool same_in_all_blocks(const Access& access) {
  return std::all_of(access.block_steps.begin(), access.block_steps.end(),
                     [](const Step& step) { return step.stride_bytes == 0; });
}

/// Sums in a register over the loops, by shuffles over the warp and through shared memory over the block.
/// The added work goes to the program's end, where it costs the same. Returns false if there is nothing to combine.
bool combine(Workload& fixed, const MemoryUse& use, float flush_share) {
  const Pattern& pattern = use.pattern();
  const std::size_t group = use.access->space == Space::shared ? warp_size : pattern.size();
  const double per_warp = active_threads(one_per_address(pattern, warp_size));
  const double per_group = active_threads(one_per_address(pattern, group));
  const double trips = trips_on_one_address(use) / flush_share;
  if (trips * active_threads(pattern) < 2 * per_group) return false;

  BlockClass& block = use.block_in(fixed);
  use.operation_in(fixed).count /= static_cast<float>(trips);
  change_addresses(block, use.access_in(fixed), [&](Pattern all) { return one_per_address(std::move(all), group); });
  const auto flushes = static_cast<float>(use.executions / block.blocks / trips);
  append_shuffle_sum(block, active_threads(pattern) / per_warp, flushes, use.operation->warp_mask);
  if (per_warp > per_group) {
    const Pattern partial_sums = consecutive(one_per_address(pattern, warp_size), use.access->width_bytes);
    append_access(block, {.count = flushes}, {.space = Space::shared, .direction = Direction::store}, partial_sums);
    block.operations.push_back({.control = Control::barrier, .count = flushes});
    append_shuffle_sum(block, per_warp / per_group, flushes, 1);
  }
  return true;
}

/// Each block counts in its own copy of the table, and adds that to the global one at its end.
void privatise(Workload& fixed, const MemoryUse& use, bool flush, float flush_share) {
  const Access& global = *use.access;
  Access& access = use.access_in(fixed) = in_shared_memory(global);
  if (access.atomic == Atomic::floating) access.atomic = Atomic::retrying;
  if (!flush) return;

  const std::int64_t entries = ceil_div(global.scatter_bytes, global.width_bytes);
  const std::int64_t threads = std::min(entries, fixed.block.count());
  Pattern row(fixed.block.count(), inactive_lane);
  std::fill_n(row.begin(), threads, 0);
  row = consecutive(std::move(row), global.width_bytes);
  const Step rows{ceil_div(entries, threads), threads * global.width_bytes};
  const float count = flush_share * static_cast<float>(rows.count);
  const Operation barrier{.control = Control::barrier, .count = flush_share};

  BlockClass& block = use.block_in(fixed);
  append_access(block, {.count = count}, {.space = Space::shared, .direction = Direction::store}, row);
  block.operations.insert(block.operations.end(), 2, barrier);
  append_access(block, {.signals = combined_token, .count = count}, {.space = Space::shared}, row);
  append_access(block, {.waits = combined_wait, .count = count},
                {.direction = Direction::atomic,
                 .atomic = global.atomic,
                 .width_bytes = global.width_bytes,
                 .buffer = global.buffer,
                 .run_steps = {rows},
                 .block_steps = global.block_steps},
                row);
}

/// `lasting_share` is the part of the blocks that remains if each takes over the work of others.
std::optional<Proposal> with_fewer_atomics(const Baseline& baseline, const MemoryUses& all, float lasting_share) {
  Workload fixed = baseline.workload;
  MemoryUses changed;
  std::set<std::pair<std::size_t, int>> flushed;  // Each is a class and a buffer.
  std::set<int> tables;
  for (const MemoryUse& use : all) {
    const Access& access = *use.access;
    const bool global = access.space == Space::global;
    const float flush_share = global && same_in_all_blocks(access) ? lasting_share : 1;
    if (access.scatter_bytes <= access.width_bytes) {
      if (combine(fixed, use, flush_share)) changed.push_back(use);
    } else if (global && access.scatter_bytes <= baseline.architecture.shared_opt_in_bytes) {
      privatise(fixed, use, flushed.emplace(use.class_index, access.buffer).second, flush_share);
      if (tables.insert(access.buffer).second) fixed.resources.dynamic_shared_bytes += access.scatter_bytes;
      changed.push_back(use);
    }
  }
  if (changed.empty()) return std::nullopt;

  const MemoryUse& worst =
      costliest(changed, [](const AccessCost& cost) { return cost.atomic_passes + cost.wavefronts; });
  const char* cure =
      "Sum in a register, by warp shuffles and through shared memory first, so that a block makes one atomic per "
      "address";
  if (worst.access->space == Space::shared)
    cure = "Sum in a register and by warp shuffles first, so that a warp makes one atomic per address";
  if (worst.access->scatter_bytes > worst.access->width_bytes)
    cure = "Give each block its own copy of the table in shared memory, and add that to the global one at the end";
  const std::string fewer_blocks = lasting_share < 1
                                       ? formatted(", with a grid-stride loop over about {:.0f} blocks",
                                                   lasting_share * static_cast<double>(fixed.grid.count()))
                                       : "";
  const std::string text =
      formatted("{}{}: {} runs {} times, and those on one address wait for each other.", cure, fewer_blocks,
                baseline.name_of(worst), format_amount(worst.executions * active_threads(worst.pattern()), ""));
  return Proposal{baseline.seconds_of(std::move(fixed)), text, worst.operation->site};
}

}  // namespace

std::optional<Proposal> atomics(const Baseline& baseline) {
  if (std::optional<Proposal> added = swap_loop(baseline)) return added;
  const MemoryUses all = baseline.uses([](const MemoryUse& use) {
    return use.access->direction == Direction::atomic && !use.access->bulk && use.access->atomic != Atomic::counting;
  });
  if (all.empty()) return std::nullopt;
  const double resident = static_cast<double>(baseline.now.occupancy.blocks_per_sm) * baseline.scenario.device.sm_count;
  const auto resident_share = static_cast<float>(resident / static_cast<double>(baseline.workload.grid.count()));
  std::optional<Proposal> same_grid = with_fewer_atomics(baseline, all, 1);
  if (resident_share >= 1 || (same_grid && same_grid->seconds < baseline.now.seconds / 2)) return same_grid;
  Proposals proposals;
  if (same_grid) proposals.push_back(std::move(*same_grid));
  if (auto smaller = with_fewer_atomics(baseline, all, resident_share)) proposals.push_back(std::move(*smaller));
  return simplest_good(baseline, proposals, roughly_as_fast);
}

}  // namespace roofcast::advice
