// Where each thread walks along a row of its own, a warp's lanes lie a row apart, and there are only as many threads as
// rows. A warp for each row mends both, and leaves the data where it is.
#include <algorithm>
#include <map>
#include <tuple>

#include "roofcast/advice/edits.hpp"
#include "roofcast/advice/regrouping.hpp"
#include "roofcast/advice/relaunch.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/workload/program.hpp"

namespace roofcast::advice {
namespace {

constexpr double shortest_row_bytes = 512;

/// An unrolled loop moves by several elements a trip, and a loop down a column by far more.
constexpr std::int64_t longest_trip_bytes = 256;

std::int64_t trip_bytes_of(const MemoryUse& use) {
  const auto& strides = use.access->loop_strides_bytes;
  return strides.empty() || trips_around(*use.block, use.operation_index).empty() ? 0 : strides.front();
}

bool stays_in_row(const MemoryUse& use) {
  const Access& access = *use.access;
  return access.space == Space::global && access.scatter_bytes == 0 &&
         trips_around(*use.block, use.operation_index).size() < 2 && trip_bytes_of(use) >= 0 &&
         trip_bytes_of(use) <= longest_trip_bytes;
}

/// Warp w takes the place of thread w, and its lanes take consecutive elements where that thread took one after
/// another.
void spread_over_lanes(BlockClass& block, Access& access, const MemoryUse& use, std::int64_t row_start_bytes) {
  const Pattern& old = use.pattern();
  const std::size_t warps = old.size() / warp_size;
  const bool regular = old[0] != inactive_lane && old[warps] != inactive_lane;
  access.block_steps.insert(access.block_steps.begin(), {warp_size, regular ? old[warps] - old[0] : 0});
  const bool moves = trip_bytes_of(use) > 0;
  const std::int64_t shift_bytes = moves ? (access.first.base_bytes - row_start_bytes) * (warp_size - 1) : 0;
  if (moves) access.loop_strides_bytes.front() *= warp_size;
  change_addresses(block, access, [&](const Pattern& threads) {
    Pattern lanes(threads.size(), inactive_lane);
    for (std::size_t thread = 0; thread < lanes.size(); ++thread) {
      const auto lane = static_cast<std::int64_t>(thread % warp_size);
      const std::int64_t address = threads[thread / warp_size];
      if (address != inactive_lane && (moves || lane == 0))
        lanes[thread] = address + shift_bytes + lane * access.width_bytes;
    }
    return lanes;
  });
}

}  // namespace

std::optional<Proposal> warp_per_row(const Baseline& baseline, const MemoryUse& worst) {
  const Workload& workload = baseline.workload;
  const MemoryUses all = baseline.uses([](const MemoryUse& use) { return use.access->space != Space::constant; });
  const bool long_rows = main_loop_trips(workload) * static_cast<double>(trip_bytes_of(worst)) >= shortest_row_bytes;
  if (!long_rows || workload.block.x != workload.block.count() || workload.block.x % warp_size != 0 ||
      threads_cooperate(workload) || !std::all_of(all.begin(), all.end(), stays_in_row)) {
    return std::nullopt;
  }
  Workload fixed = workload;
  std::map<std::tuple<std::size_t, int, Direction>, std::int64_t> row_starts;  // The key has class and buffer.
  for (const MemoryUse& use : all) {
    const std::int64_t base_bytes = use.access->first.base_bytes;
    const auto start = row_starts.try_emplace({use.class_index, use.access->buffer, use.access->direction}, base_bytes);
    spread_over_lanes(use.block_in(fixed), use.access_in(fixed), use, start.first->second);
  }
  for (BlockClass& block : fixed.classes) {
    for (Loop& loop : block.loops) {
      const double trips = loop.trips / warp_size;
      loop.trips = std::max(1.0, trips);
      for (int index = loop.begin; index < loop.end; ++index)
        block.operations[index].count *= static_cast<float>(trips / loop.trips);
    }
    block.blocks *= warp_size;
    append_shuffle_sum(block, warp_size, 1, ~0U);
  }
  fixed.grid.x *= warp_size;
  std::string text = formatted(
      "Give each row a warp instead of a thread, and join the lanes' results by shuffles: the lanes "
      "of {} lie a row apart. {}.",
      baseline.name_of(worst), launch_text(baseline, fixed));
  return launch_proposal(baseline, std::move(fixed), std::move(text), worst.operation->site);
}

}  // namespace roofcast::advice
