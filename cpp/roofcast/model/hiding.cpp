#include "roofcast/model/hiding.hpp"

#include <algorithm>
#include <array>

namespace roofcast {
namespace {

/// Holds sums over a level's operations, each weighted by how often it runs.
struct LevelUse {
  const char* name;
  double operations = 0;
  double independent = 0;
  double bytes = 0;

  void add(double executions, double in_flight, double request_bytes) {
    operations += executions;
    independent += executions * in_flight;
    bytes += executions * request_bytes;
  }
};

/// Returns for each load the most loads of its kind that are in flight at some time between its issue and its first
/// use.
std::vector<double> loads_in_flight(const BlockClass& block, bool shared) {
  std::vector<double> peaks(block.operations.size());
  std::vector<std::size_t> pending;
  double in_flight = 0;
  for (std::size_t index = 0; index < block.operations.size(); ++index) {
    const Operation& operation = block.operations[index];
    if (operation.waits != 0 || operation.counted_token != no_token) {
      std::erase_if(pending, [&](std::size_t earlier) {
        const Token token = block.operations[earlier].signals;
        const bool awaited = token == no_token
                                 ? operation.counted_token != no_token
                                 : token == operation.counted_token || (operation.waits >> token & 1) != 0;
        if (!awaited) return false;
        if (operation.counted_token != no_token) peaks[earlier] *= operation.outstanding + 1;
        in_flight -= batch_size(block.operations[earlier]);
        return true;
      });
    }
    if (operation.access < 0) continue;
    const Access& access = block.accesses[operation.access];
    if (access.direction != Direction::load || (access.space == Space::shared) != shared) continue;
    constexpr std::size_t longest_window = 64;  // This bounds the cost where a program never waits.
    if (pending.size() == longest_window) {
      in_flight -= batch_size(block.operations[pending.front()]);
      pending.erase(pending.begin());
    }
    pending.push_back(index);
    in_flight += batch_size(operation);
    for (const std::size_t load : pending) peaks[load] = std::max(peaks[load], in_flight);
  }
  return peaks;
}

/// The compiler's stall shows how many instructions it could fit into one latency.
double independent_arithmetic(const Operation& operation, double latency_cycles) {
  return operation.chains > 0 ? operation.chains
                              : std::max(1.0, latency_cycles / std::max<int>(1, operation.stall_cycles));
}

}  // namespace

std::vector<LatencyHiding> latency_hiding_of(const Solution& solution, const Device& device) {
  std::array<LevelUse, 6> levels{{{"fp32"}, {"fp64"}, {"shared"}, {"l1"}, {"l2"}, {"dram"}}};
  auto& [fp32, fp64, shared, l1, l2, dram] = levels;
  for (const BlockTraffic& traffic : solution.traffic) {
    const BlockClass& block = *traffic.block;
    const std::vector<double> shared_in_flight = loads_in_flight(block, true);
    const std::vector<double> global_in_flight = loads_in_flight(block, false);
    for (std::size_t index = 0; index < block.operations.size(); ++index) {
      const Operation& operation = block.operations[index];
      const double executions = block.blocks * traffic.iterations[index] * operation.count;
      if (operation.pipe == Pipe::fp32)
        fp32.add(executions, independent_arithmetic(operation, device.latency_cycles.arithmetic), 0);
      if (operation.pipe == Pipe::fp64)
        fp64.add(executions, independent_arithmetic(operation, device.latency_cycles.fp64), 0);
      if (operation.access < 0 || block.accesses[operation.access].direction != Direction::load) continue;

      const AccessCost& cost = traffic.costs[operation.access];
      const AccessTraffic& transfer = traffic.transfers[operation.access];
      if (cost.requests <= 0) continue;
      if (block.accesses[operation.access].space == Space::shared) {
        shared.add(executions, shared_in_flight[index], cost.wavefronts * line_bytes / cost.requests);
      } else if (cost.sectors > 0) {
        const double sectors = cost.sectors / cost.requests;
        const double to_l2 = std::min(1.0, transfer.l2_sectors / cost.sectors);
        const double to_dram = std::min(1.0, transfer.dram_read_bytes / (cost.sectors * sector_bytes));
        const double in_flight = global_in_flight[index];
        l1.add(executions, in_flight, sectors * sector_bytes);
        l2.add(executions * to_l2, in_flight, sectors * sector_bytes);
        dram.add(executions * to_dram, in_flight, sectors * sector_bytes);
      }
    }
  }
  const double warps = solution.waves.blocks_per_sm * solution.caches.block_warps;
  std::vector<LatencyHiding> result;
  for (const LevelUse& level : levels) {
    if (level.operations < 1) continue;
    const double request_bytes = level.bytes > 0 ? level.bytes / level.operations : line_bytes;
    result.push_back(latency_hiding(device, level.name, warps, level.independent / level.operations, request_bytes));
  }
  return result;
}

}  // namespace roofcast
