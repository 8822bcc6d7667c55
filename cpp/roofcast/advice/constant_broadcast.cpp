#include <algorithm>

#include "roofcast/advice/edits.hpp"
#include "roofcast/advice/remedy.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/base/units.hpp"

namespace roofcast::advice {
namespace {

/// A constant that the whole warp reads becomes an operand. From sm_90 it takes a load still, but one serves two words.
Workload with_uniform_indices(const Baseline& baseline, const MemoryUses& serialised) {
  constexpr int first_without_constant_operands = 90;
  Workload workload = baseline.workload;
  for (const MemoryUse& use : serialised) {
    if (baseline.architecture.compute_capability < first_without_constant_operands) {
      replace_with(use.operation_in(workload), Pipe::uniform);
      continue;
    }
    map_addresses(use.block_in(workload), use.access_in(workload),
                  [&](std::int64_t) { return use.access->first.base_bytes; });
    if (use.access->width_bytes <= bank_bytes) use.operation_in(workload).count /= 2;
  }
  return workload;
}

Workload with_table_in_shared(Workload workload, const MemoryUses& serialised) {
  Extent table = extent_of(*serialised.front().block, serialised.front().operation_index);
  for (const MemoryUse& use : serialised) {
    const Extent own = extent_of(*use.block, use.operation_index);
    table = {std::min(table.begin, own.begin), std::max(table.end, own.end)};
    use.access_in(workload) = in_shared_memory(*use.access);
  }
  workload.resources.static_shared_bytes += std::min(table.end - table.begin, constant_bank_bytes);
  return workload;
}

}  // namespace

std::optional<Proposal> constant_broadcast(const Baseline& baseline) {
  const MemoryUses serialised = baseline.uses([](const MemoryUse& use) {
    return use.access->space == Space::constant && use.cost.wavefronts > use.cost.requests;
  });
  if (serialised.empty()) return std::nullopt;
  const MemoryUse& worst = costliest(serialised, [](const AccessCost& cost) { return cost.wavefronts; });
  const std::string cause = formatted("constant memory serves a warp's {} addresses one after another",
                                      format_number(worst.cost.wavefronts / worst.cost.requests));
  const double shared_seconds = baseline.seconds_of(with_table_in_shared(baseline.workload, serialised));
  if (is_irregular(worst.pattern())) {  // The lanes cannot be made to agree.
    return Proposal{shared_seconds, formatted("Copy the table into shared memory: {}.", cause), worst.operation->site};
  }
  return Proposal{baseline.seconds_of(with_uniform_indices(baseline, serialised)),
                  formatted("Give all lanes of a warp the same index: {}. Where they must differ, copy the table into "
                            "shared memory, for {}.",
                            cause, format_seconds(shared_seconds)),
                  worst.operation->site};
}

}  // namespace roofcast::advice
