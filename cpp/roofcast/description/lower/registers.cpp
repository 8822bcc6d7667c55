#include "roofcast/description/lower/registers.hpp"

#include <algorithm>

namespace roofcast::description {
namespace {

// These were seen in the code of nvcc 13; docs/descriptions.md says for which kernels.
constexpr int index_registers = 8;
constexpr int most_pointers = 2;
constexpr double share_for_early_loads = 0.25;  // It comes on top of what is needed.
constexpr double share_given_up_for_a_warp = 0.125;
constexpr int read_only_early_loads = 64;
constexpr int fewest_registers = 16;

/// Returns the most registers with which each scheduler holds `warps`.
int registers_for(int warps, const Architecture& architecture) {
  const int per_warp = architecture.registers_per_sm / architecture.schedulers / warps;
  return per_warp / architecture.register_allocation_unit * architecture.register_allocation_unit / warp_size;
}

/// ptxas loads ahead into all the registers that cost no occupancy, and into a share more; it gives some of those up
/// where that admits another warp.
int natural_registers(const Pressure& pressure, const Architecture& architecture) {
  const int most_warps = std::max(1, architecture.threads_per_sm / warp_size / architecture.schedulers);
  const double early =
      std::max({share_for_early_loads * pressure.needed, pressure.read_only ? read_only_early_loads : 0.0,
                static_cast<double>(registers_for(most_warps, architecture) - pressure.needed)});
  const int wanted =
      pressure.needed + static_cast<int>(std::clamp(pressure.loaded_words - pressure.operands, 0.0, early));
  for (int warps = 1; warps <= most_warps; ++warps) {
    const int step = registers_for(warps, architecture);
    if (step <= wanted)
      return step >= std::max<double>(pressure.needed, (1 - share_given_up_for_a_warp) * wanted) ? step : wanted;
  }
  return wanted;
}

}  // namespace

Pressure pressure_of(const Plan& plan, std::span<const Run> basic_block) {
  Pressure pressure;
  int held = 0;
  int named = 0;
  int pointers = 0;
  bool fragments = false;
  for (const Run& run : basic_block) {
    held = std::max(held, run.held_registers);
    pressure.instructions += run.operation.count;
    if (run.reference < 0) continue;
    const Reference& reference = plan.references[run.reference];
    pointers += static_cast<int>(reference.access.buffer >= 0);
    if (run.operation.signals == no_token) continue;
    const double words = run.operation.count * static_cast<double>(ceil_div(run.width_bytes, 4));
    pressure.loaded_words += words;
    pressure.kept = static_cast<int>(std::min(1e6, pressure.kept + run.kept_registers));
    fragments |= reference.access.matrix;
    pressure.read_only |= reference.own_address;
    named = std::min(held, named + static_cast<int>(std::min<double>(words, reference.named_registers)));
  }
  pressure.operands = fragments ? named : named - named / 2;  // Scalars need not all be there at once.
  pressure.needed =
      index_registers + 2 * std::min(pointers, most_pointers) + held - named + pressure.operands + pressure.kept;
  return pressure;
}

Allocation allocate_registers(const std::vector<Pressure>& basic_blocks, const Setting& setting,
                              const Architecture& architecture) {
  int needed = 0;
  int natural = fewest_registers;
  for (const Pressure& pressure : basic_blocks) {
    needed = std::max(needed, pressure.needed);
    natural = std::max(natural, natural_registers(pressure, architecture));
  }
  const auto warps = static_cast<int>(ceil_div(ceil_div(setting.block.count(), warp_size), architecture.schedulers));
  int registers = setting.registers.value_or(
      std::min({natural, registers_for(warps, architecture), architecture.registers_per_thread}));
  if (setting.registers || setting.spill_stores) needed = std::min(needed, registers);
  if (setting.max_registers) registers = std::min(registers, std::max(fewest_registers, *setting.max_registers));
  return {registers, !setting.registers, setting.spill_stores.value_or(0), setting.spill_loads.value_or(0), needed};
}

}  // namespace roofcast::description
