#include "roofcast/sass/grid/overlaps.hpp"

#include <map>

#include "roofcast/workload/program.hpp"

namespace roofcast::sass {
namespace {

Access& access_at(Workload& workload, const AccessPlace& place) {
  BlockClass& block = workload.classes[place.block_class];
  return block.accesses[block.operations[place.operation].access];
}

/// Returns the bytes that one block moves by an access.
double moved_bytes(Workload& workload, const AccessPlace& place) {
  const BlockClass& block = workload.classes[place.block_class];
  const Operation& operation = block.operations[place.operation];
  double executions = operation.count;
  for (const double trips : trips_around(block, static_cast<int>(place.operation))) executions *= trips;
  return executions * warps_executing(operation, workload.warps_per_block()) * operation.active_lanes *
         access_at(workload, place).width_bytes;
}

}  // namespace

void untangle_tile_orders(Workload& workload, const std::vector<AccessPlace>& tiled) {
  // With more passes over the buffer, the strides say more about reuse than they get wrong.
  constexpr double most_passes = 1.25;
  std::map<std::pair<int, Direction>, double> launch_bytes;
  for (const AccessPlace& place : tiled) {
    const Access& access = access_at(workload, place);
    launch_bytes[{access.buffer, access.direction}] +=
        workload.classes[place.block_class].blocks * moved_bytes(workload, place);
  }
  for (const AccessPlace& place : tiled) {
    Access& access = access_at(workload, place);
    const std::int64_t bytes = workload.buffers[access.buffer].bytes;
    if (launch_bytes[{access.buffer, access.direction}] > most_passes * static_cast<double>(bytes)) continue;
    access.scatter_start_bytes = 0;
    access.scatter_bytes = bytes;
    access.scatter_permutes = true;
    access.loop_strides_bytes.clear();
    access.block_steps.clear();
  }
}

}  // namespace roofcast::sass
