#include "roofcast/model/look_back.hpp"

#include <algorithm>

#include "roofcast/model/atomics.hpp"

namespace roofcast {
namespace {

std::int64_t block_stride_bytes(const Access& access) {
  const auto moving = std::find_if(access.block_steps.begin(), access.block_steps.end(),
                                   [](const Step& step) { return step.count > 1 && step.stride_bytes != 0; });
  return moving == access.block_steps.end() ? 0 : moving->stride_bytes;
}

/// Returns whether a coherent load reads what the same store wrote in one of the blocks just before.
bool looks_back_at(const Access& load, const Access& store) {
  const std::int64_t stride_bytes = block_stride_bytes(store);
  const std::int64_t behind_bytes = store.first.base_bytes - load.first.base_bytes;
  return load.buffer == store.buffer && block_stride_bytes(load) == stride_bytes && behind_bytes > 0 &&
         behind_bytes <= warp_size * stride_bytes;
}

}  // namespace

bool find_look_back(BlockTraffic& traffic, double life_cycles, const Caches& caches, const Device& device) {
  const BlockClass& block = *traffic.block;
  std::vector<std::pair<const Access*, std::size_t>> published;  // Each has its operation's index.
  for (std::size_t index = 0; index < block.operations.size(); ++index) {
    const Operation& operation = block.operations[index];
    if (operation.access < 0 || block.accesses[operation.access].space != Space::global) continue;
    const Access& access = block.accesses[operation.access];
    const double executions = traffic.iterations[index] * operation.count;
    if (access.direction != Direction::load) {
      if (executions <= 1) published.emplace_back(&access, index);
      continue;
    }
    if (!access.bypasses_l1 || access.asynchronous) continue;
    const auto store = std::find_if(published.begin(), published.end(),
                                    [&](const auto& each) { return looks_back_at(access, *each.first); });
    if (store == published.end()) continue;

    // The blocks that publish during one trip to L2 do not know their totals yet, and a trip passes `window` of them.
    const double trip_cycles = swap_cycles(device, caches.shape);
    const double window =
        std::max(1.0, traffic.costs[operation.access].useful_bytes / static_cast<double>(block_stride_bytes(access)));
    const double further_trips = std::min(1.0, trip_cycles / life_cycles) * caches.wave_blocks / window;
    // The slowest block before it catches up while this one works between publishing and looking.
    const double lead = static_cast<double>(index - store->second) / static_cast<double>(block.operations.size());
    const double wait_cycles =
        further_trips * trip_cycles + std::max(0.0, caches.shape.look_back_wait_share - lead) * life_cycles;
    traffic.transfers[operation.access].wait_cycles = wait_cycles / std::max(1.0, executions);
    return true;
  }
  return false;
}

}  // namespace roofcast
