#include "roofcast/description/lower/runs.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace roofcast::description {
namespace {

constexpr std::ptrdiff_t merge_distance = 64;

/// Rewrites steps that overlap or continue each other as one, so that the product of the counts is the positions.
void fold_steps(std::vector<Step>& steps) {
  std::sort(steps.begin(), steps.end(),
            [](const Step& a, const Step& b) { return std::abs(a.stride_bytes) < std::abs(b.stride_bytes); });
  std::size_t kept = 0;
  for (const Step& step : steps) {
    const auto absorbs = [&](const Step& finer) {
      return step.stride_bytes % finer.stride_bytes == 0 && step.stride_bytes / finer.stride_bytes > 0 &&
             step.stride_bytes / finer.stride_bytes <= finer.count;
    };
    const auto end = steps.begin() + static_cast<std::ptrdiff_t>(kept);
    if (const auto finer = std::find_if(steps.begin(), end, absorbs); finer != end) {
      finer->count += (step.count - 1) * (step.stride_bytes / finer->stride_bytes);
    } else {
      steps[kept++] = step;
    }
  }
  steps.resize(kept);
}

/// `other_strides` holds the bits of all that moves the address apart from the run's own steps.
void widen(Run& run, std::uint64_t other_strides) {
  if (run.steps.empty() || run.steps.front().stride_bytes != run.width_bytes) return;
  Step& adjacent = run.steps.front();
  for (const Step& step : std::span(run.steps).subspan(1))
    other_strides |= static_cast<std::uint64_t>(step.stride_bytes);
  const std::int64_t bytes = adjacent.count * run.width_bytes;
  const int width = 1 << std::countr_zero(other_strides | std::bit_floor(static_cast<std::uint64_t>(bytes)));
  if (width <= run.width_bytes) return;
  run.width_bytes = width;
  adjacent = {ceil_div(bytes, width), width};
}

/// Stores merge only with those that follow at once. The steps are still in the order of their loops.
std::uint64_t strides_out_of_order(const Run& run) {
  std::int64_t consecutive_bytes = run.width_bytes;
  std::uint64_t others = 0;
  for (auto step = run.steps.rbegin(); step != run.steps.rend(); ++step) {
    if (others == 0 && step->stride_bytes == consecutive_bytes) {
      consecutive_bytes *= step->count;
    } else {
      others |= static_cast<std::uint64_t>(step->stride_bytes);
    }
  }
  return others;
}

/// Where an inner loop reaches what the outermost one will reach later, a value waits from its first use to its last.
double values_awaiting_reuse(const std::vector<Step>& steps) {
  double waiting = 0;
  double positions = 1;
  for (std::size_t inner = 1; inner < steps.size(); ++inner) {
    const Step& step = steps[inner];
    const std::int64_t ahead =
        step.stride_bytes % steps.front().stride_bytes == 0 ? step.stride_bytes / steps.front().stride_bytes : 0;
    if (waiting == 0 && ahead > 0 && ahead < steps.front().count) {
      waiting = static_cast<double>(step.count - 1) * static_cast<double>(std::min(ahead, steps.front().count - ahead));
    } else {
      positions *= static_cast<double>(step.count);
    }
  }
  return waiting * positions;
}

bool can_merge(const Access& access) {
  return access.space == Space::shared && access.direction != Direction::atomic && !access.matrix &&
         !access.asynchronous;
}

void spread_access(const Plan& plan, const Action& action, std::span<const int> loops, Run& run) {
  const Reference& reference = plan.references[action.reference];
  const Access& access = reference.access;
  const Dependence irregular = irregular_loops(plan.symbols, reference.address);
  const bool repeats = access.direction == Direction::atomic || access.asynchronous || access.bypasses_l1;
  // Copies under different conditions cannot share a result.
  const Dependence separate = repeats ? on_loops : action.guard < 0 ? 0 : plan.guards[action.guard].depends;
  const Linear fixed = reference.address.part([&](const Term& term) { return !plan.symbols[term.atom].is_counter(); });
  auto other_strides = static_cast<std::uint64_t>(reference.address.constant |
                                                  alignment_bytes(plan.symbols, fixed, reference.widest_bytes));

  std::vector<Step> separate_steps;
  double copies = 1;
  run.width_bytes = access.width_bytes;
  run.addresses = 1;

  for (const int index : loops) {
    const PlannedLoop& loop = plan.loops[index];
    const Dependence own = 1U << loop.depth;
    const Term term = counter_term(reference.address, loop);
    if (!loop.straight) other_strides |= static_cast<std::uint64_t>(term.factor) * loop.run;
    if (loop.run == 1 || (action.varies & own) == 0) continue;
    if (term.runtime || (irregular & own) != 0) run.addresses *= static_cast<float>(loop.run);
    if (((separate | irregular) & own) != 0) {
      copies *= static_cast<double>(loop.run);
      other_strides |= static_cast<std::uint64_t>(term.factor);
    }
    if (term.factor != 0 && (irregular & own) == 0)
      ((separate & own) != 0 ? separate_steps : run.steps).push_back({loop.run, term.factor});
  }
  if (reference.pieces > 1) run.steps.push_back({reference.pieces, access.width_bytes});
  if (access.direction == Direction::store) other_strides |= strides_out_of_order(run);
  if (reference.own_address)
    run.kept_registers = values_awaiting_reuse(run.steps) * static_cast<double>(ceil_div(run.width_bytes, 4));
  fold_steps(run.steps);
  if (can_merge(access)) widen(run, other_strides);
  for (const Step& step : run.steps) copies *= static_cast<double>(step.count);
  run.steps.insert(run.steps.end(), separate_steps.begin(), separate_steps.end());
  fold_steps(run.steps);
  std::erase_if(run.steps, [](const Step& step) { return step.count == 1; });
  run.operation.count = static_cast<float>(copies);
  if (reference.own_address) run.addresses = run.operation.count;
}

enum class Relation : std::uint8_t { none, same, adjacent };

Relation relation(const Plan& plan, const Run& earlier, const Run& later) {
  const Reference& first = plan.references[earlier.reference];
  const Reference& second = plan.references[later.reference];
  const bool alike = first.slot == second.slot && first.access.direction == second.access.direction &&
                     earlier.guard == later.guard && earlier.width_bytes == later.width_bytes &&
                     earlier.steps == later.steps && earlier.operation.count == later.operation.count &&
                     first.address.same_terms(second.address);
  if (!alike) return Relation::none;
  const std::int64_t start = first.address.constant;
  if (start == second.address.constant) {
    const bool plain =
        second.access.direction == Direction::load && !second.access.asynchronous && !second.access.bypasses_l1;
    return plain ? Relation::same : Relation::none;
  }
  const int width = 2 * earlier.width_bytes;
  const bool adjacent = can_merge(first.access) && can_merge(second.access) && width <= first.widest_bytes &&
                        second.address.constant - earlier.width_bytes == start &&
                        alignment_bytes(plan.symbols, first.address, width) == width;
  return adjacent ? Relation::adjacent : Relation::none;
}

/// Merges the access at `index` into an earlier one, and returns that one's index.
std::optional<std::ptrdiff_t> merge_back(const Plan& plan, std::vector<Run>& basic_block, std::ptrdiff_t index) {
  const Run& later = basic_block[index];
  for (std::ptrdiff_t back = index - 1; back >= std::max<std::ptrdiff_t>(0, index - merge_distance); --back) {
    Run& earlier = basic_block[back];
    if (earlier.reference < 0) continue;
    const Reference& between = plan.references[earlier.reference];
    const Reference& own = plan.references[later.reference];
    if (may_alias(between, own) || (between.slot == own.slot && between.access.direction != own.access.direction))
      break;
    const Relation found = relation(plan, earlier, later);
    if (found == Relation::none) continue;
    if (found == Relation::adjacent) earlier.width_bytes *= 2;
    return back;
  }
  return std::nullopt;
}

/// Those that waited for `from` wait for `to`.
void redirect(std::span<Run> runs, Token from, Token to) {
  for (Run& run : runs) {
    std::uint16_t& waits = run.operation.waits;
    if ((waits >> from & 1U) != 0) waits = static_cast<std::uint16_t>((waits & ~(1U << from)) | 1U << to);
    if (run.operation.signals == from) return;
  }
}

}  // namespace

Dependence irregular_loops(const Symbols& symbols, const Linear& address) {
  return symbols.depends(address.part([&](const Term& term) { return symbols[term.atom].is_operation(); })) & on_loops;
}

Term counter_term(const Linear& address, const PlannedLoop& loop) {
  const auto terms = address.terms();
  const auto found =
      std::find_if(terms.begin(), terms.end(), [&](const Term& term) { return term.atom == loop.counter; });
  return found == terms.end() ? Term{} : *found;
}

Run run_of(const Plan& plan, const Action& action, std::span<const int> loops) {
  Run run{.operation = action.operation,
          .guard = action.guard,
          .loop = loops.empty() ? -1 : loops.back(),
          .reference = action.reference,
          .tile_registers = action.tile_registers,
          .held_registers = action.held_registers};
  if (action.reference >= 0) {
    spread_access(plan, action, loops, run);
    return run;
  }
  float independent = action.lanes;
  for (const int index : loops) {
    const PlannedLoop& loop = plan.loops[index];
    if ((action.varies >> loop.depth & 1U) == 0) continue;
    ((action.serial >> loop.depth & 1U) != 0 ? run.operation.count : independent) *= static_cast<float>(loop.run);
  }
  run.operation.count *= independent;
  if (run.operation.pipe != Pipe::control && !run.operation.warp_group) run.operation.chains = independent;
  return run;
}

void merge_accesses(const Plan& plan, std::vector<Run>& basic_block) {
  for (std::ptrdiff_t index = 0; index < std::ssize(basic_block); ++index) {
    if (basic_block[index].reference < 0) continue;
    const std::optional<std::ptrdiff_t> into = merge_back(plan, basic_block, index);
    if (!into) continue;
    const Operation dropped = basic_block[index].operation;
    Run kept = basic_block[*into];
    if (dropped.signals != no_token) {
      redirect(std::span(basic_block).subspan(index + 1), dropped.signals, kept.operation.signals);
      basic_block.erase(basic_block.begin() + index);
      index = *into - 1;
    } else {  // A store waits for both values.
      kept.operation.waits |= dropped.waits;
      basic_block[index] = std::move(kept);
      basic_block.erase(basic_block.begin() + *into);
      index -= 2;
    }
  }
}

}  // namespace roofcast::description
