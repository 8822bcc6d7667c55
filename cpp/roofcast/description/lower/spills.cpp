#include "roofcast/description/lower/spills.hpp"

#include <algorithm>

namespace roofcast::description {
namespace {

constexpr int word_bytes = 4;

Run spill_run(Plan& plan, const Run& user, Direction direction, double count, int words) {
  Workload& workload = plan.workload;
  plan.references.push_back({.access = {.space = Space::local, .direction = direction},
                             .slot = -1,
                             .address = Linear(plan.array_frame_bytes)});
  workload.sites.push_back({"registers", 0, workload.sites[user.operation.site].line});
  workload.resources.local_bytes =
      std::max(workload.resources.local_bytes, plan.array_frame_bytes + std::int64_t{word_bytes} * words);
  return {.operation = {.pipe = Pipe::memory,
                        .spill = true,
                        .signals = direction == Direction::load ? result_token : no_token,
                        .count = static_cast<float>(count),
                        .site = static_cast<int>(workload.sites.size() - 1)},
          .guard = user.guard,
          .loop = user.loop,
          .reference = static_cast<int>(plan.references.size() - 1),
          .width_bytes = word_bytes,
          .steps = {{words, word_bytes}}};
}

}  // namespace

void add_spills(Plan& plan, std::vector<Run>& basic_block, const Pressure& pressure, const Allocation& allocation,
                bool hottest) {
  const auto work = [](const Run& run) {
    return run.reference < 0 ? run.operation.count * (1 + run.operation.flops) : 0;
  };
  const auto busiest = std::max_element(basic_block.begin(), basic_block.end(),
                                        [&](const Run& a, const Run& b) { return work(a) < work(b); });
  if (busiest == basic_block.end()) return;
  const Operation& use = busiest->operation;

  // Once ptxas has to spill, it makes room for all the operands too.
  const int lacking = std::min(pressure.needed, allocation.enough) - allocation.registers;
  const int excess = lacking > 0 && use.flops > 0
                         ? static_cast<int>(round_up(lacking + pressure.operands, std::max(1, busiest->tile_registers)))
                         : 0;
  // A value that waits goes out and comes back once; an accumulator does so on each pass over the accumulators.
  const int waiting = std::min(excess, pressure.kept);
  const double moves =
      waiting + (excess - waiting) * (use.chains > 0 ? static_cast<double>(use.count / use.chains) : 1.0);
  const int given_loads = hottest ? allocation.spill_loads : 0;
  const int given_stores = hottest ? allocation.spill_stores : 0;
  const int words = excess + std::max(given_loads, given_stores);
  if (words == 0) return;

  busiest->operation.waits |= 1U << result_token;
  const Run user = *busiest;  // NOLINT(performance-unnecessary-copy-initialization): inserting moves the original.
  if (moves + given_loads > 0)
    basic_block.insert(basic_block.begin(), spill_run(plan, user, Direction::load, moves + given_loads, words));
  if (moves + given_stores > 0)
    basic_block.push_back(spill_run(plan, user, Direction::store, moves + given_stores, words));
}

}  // namespace roofcast::description
