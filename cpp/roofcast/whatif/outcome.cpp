#include "roofcast/whatif/outcome.hpp"

#include <cstdlib>

#include "roofcast/base/format.hpp"
#include "roofcast/base/units.hpp"

namespace roofcast {
namespace {

std::vector<Quantity> facts_of(const Prediction& prediction) {
  const Resources& resources = prediction.resources;
  std::vector<Quantity> facts{
      {"warps per SM", static_cast<double>(prediction.occupancy.warps_per_sm), ""},
      {"registers", static_cast<double>(resources.registers), ""},
      {"stack per thread", static_cast<double>(resources.local_bytes), "B"},
      {"shared per block", static_cast<double>(resources.static_shared_bytes + resources.dynamic_shared_bytes), "B"}};
  for (const LevelTraffic& level : prediction.traffic) {
    if (level.name == "l2" || level.name == "dram")
      facts.push_back({level.name + " traffic", level.read_bytes + level.write_bytes, "B"});
  }
  return facts;
}

}  // namespace

std::string describe(const MemoryFit& memory) {
  const std::string usable = format_bytes(static_cast<double>(memory.usable_bytes));
  const std::string room = format_bytes(static_cast<double>(std::abs(memory.room_bytes())));
  if (!memory.fits) return formatted("may or may not fit in {}", usable);
  if (*memory.fits)
    return formatted("fits in {}, with {}{} to spare", usable, memory.lower_bound ? "at most " : "", room);
  if (memory.room_bytes() >= 0) return formatted("does not fit in {}", usable);
  return formatted("does not fit in {}, by {}{}", usable, memory.lower_bound ? "at least " : "", room);
}

KernelHealth health_of(const Prediction& prediction, const std::string& name) {
  return {name, prediction.occupancy.fraction, limiters(prediction.occupancy), prediction.accesses,
          prediction.bottleneck};
}

Outcome outcome_of(const Prediction& prediction) {
  return {.subject = prediction.kernel,
          .device = prediction.device,
          .seconds = prediction.seconds,
          .error_range = prediction.error_range,
          .parts = prediction.limits,
          .facts = facts_of(prediction),
          .kernels = {health_of(prediction, prediction.kernel)},
          .warnings = prediction.warnings};
}

}  // namespace roofcast
