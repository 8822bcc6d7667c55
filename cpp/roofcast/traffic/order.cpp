#include "roofcast/traffic/order.hpp"

#include <algorithm>
#include <array>

namespace roofcast {
namespace {

constexpr std::size_t look_back_accesses = 128;
constexpr std::array probe_positions{0.0, 0.5, 0.999};

std::int64_t sector_at(const Accessed& accessed, double position) {
  const auto count = static_cast<double>(accessed.intervals.size());
  const Interval& interval = accessed.intervals[static_cast<std::size_t>(position * count)];
  const auto within = static_cast<std::int64_t>(position * static_cast<double>(interval.end - interval.begin));
  return (accessed.base_bytes + interval.begin + within) & -sector_bytes;
}

bool covers(const Accessed& accessed, std::int64_t sector) {
  const std::int64_t begin = sector - accessed.base_bytes;
  const auto& intervals = accessed.intervals;
  if (begin + sector_bytes <= intervals.front().begin || begin >= intervals.back().end) return false;
  const auto next =
      std::partition_point(intervals.begin(), intervals.end(), [&](const Interval& one) { return one.end <= begin; });
  return next->begin < begin + sector_bytes;
}

}  // namespace

Order order_within(const std::vector<int>& operations, const BlockClass& block, const Streams& streams) {
  const auto accessed = [&](std::size_t position) {
    return streams.accessed(block.operations[operations[position]].access);
  };
  // A warp issues the accesses between two of its waits in one go, so other warps put nothing between them.
  std::vector<int> waits_before(operations.size());
  for (std::size_t position = 1; position < operations.size(); ++position) {
    const auto first = block.operations.begin() + operations[position - 1] + 1;
    const bool waits = std::any_of(first, block.operations.begin() + operations[position] + 1,
                                   [](const Operation& one) { return one.waits != 0; });
    waits_before[position] = waits_before[position - 1] + (waits ? 1 : 0);
  }
  Order order;
  double new_sectors = 0;
  double repeats = 0;
  for (std::size_t position = 0; position < operations.size(); ++position) {
    const Accessed own = accessed(position);
    const double count = block.operations[operations[position]].count;
    // A few probes can miss a new edge, so every access keeps a small claim.
    double new_probes = 0.1;
    for (const double probe : probe_positions) {
      const std::int64_t sector = sector_at(own, probe);
      const std::size_t reach = std::min(position, look_back_accesses);
      std::size_t lag = 1;
      while (lag <= reach && !covers(accessed(position - lag), sector)) ++lag;
      const bool is_new = lag > reach;
      new_probes += is_new ? 1 : 0;
      // Warps that share sectors, and the instructions of a run, follow each other at once.
      const double weight = is_new ? std::max(count - 1, 1e-3) : count;
      order.lines_between_uses += weight * own.lines *
                                  (is_new                                                   ? 1
                                   : waits_before[position] == waits_before[position - lag] ? 0
                                                                                            : static_cast<double>(lag));
      repeats += weight;
    }
    new_sectors += order.new_shares.emplace_back(new_probes * count * own.sectors);
  }
  for (double& share : order.new_shares) share /= std::max(new_sectors, 1e-9);
  order.lines_between_uses /= repeats;
  return order;
}

}  // namespace roofcast
