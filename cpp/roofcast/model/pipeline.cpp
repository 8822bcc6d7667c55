#include "roofcast/model/pipeline.hpp"

#include <algorithm>
#include <cmath>

#include "roofcast/model/loads_in_flight.hpp"

namespace roofcast {
namespace {

bool copies_tile(const Operation& operation, const BlockClass& block) {
  return operation.access >= 0 && block.accesses[operation.access].bulk &&
         block.accesses[operation.access].direction == Direction::load;
}

}  // namespace

PathTime pipeline_time(const BlockService& block, const PathTime& role_time, const Device& device,
                       const ShapeConstants& shape, Queues queueing) {
  const BlockTraffic& traffic = *block.traffic;
  const std::vector<Operation>& operations = traffic.block->operations;
  std::uint32_t producers = 0;
  double bytes = 0;
  const Operation* typical = nullptr;
  for (std::size_t index = 0; index < operations.size(); ++index) {
    const Operation& operation = operations[index];
    if (!copies_tile(operation, *traffic.block)) continue;
    const double receivers = traffic.block->accesses[operation.access].multicast ? 2 : 1;  // There may be more.
    bytes += traffic.iterations[index] * operation.count * traffic.costs[operation.access].useful_bytes * receivers;
    producers |= operation.warp_mask;
    typical = &operation;
  }
  if (typical == nullptr) return {};

  // A producer waits once for each stage that it refills.
  double refills = 0;
  bool has_consumers = false;
  for (std::size_t index = 0; index < operations.size(); ++index) {
    const Operation& operation = operations[index];
    if (operation.counted_token != typical->signals) continue;
    const bool produces = (operation.warp_mask & producers) != 0;
    refills += produces ? traffic.iterations[index] * operation.count : 0;
    has_consumers |= !produces;
  }
  if (!has_consumers || refills < 1) return {};

  replay::LoadsInFlight copy(device, shape, queueing);
  copy.send(*typical, traffic);
  PathTime round_trips = role_time;
  round_trips.add(copy.latency(device.latency_cycles.l1, 1), refills);
  round_trips.cycles += bytes / shape.tile_bytes_per_cycle;
  PathTime time;
  time.add(round_trips, 1 / std::max(1.0, std::floor(traffic.shared_bytes * refills / bytes)));
  return time;
}

}  // namespace roofcast
