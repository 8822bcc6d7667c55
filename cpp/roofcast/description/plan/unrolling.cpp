#include "roofcast/description/plan/unrolling.hpp"

#include <algorithm>

namespace roofcast::description {
namespace {

// These were seen in the code of nvcc 13; docs/descriptions.md says for which kernels.
constexpr double most_unrolled_instructions = 2600;
constexpr double most_unrolled_global_loads = 64;
constexpr double largest_partly_unrolled_body = 40;
constexpr std::int64_t partial_unrolling = 4;
constexpr std::int64_t longest_unrolled_loop = 1 << 16;

struct BodySize {
  double instructions = 0;
  double global_loads = 0;
  bool straight = true;
  bool has_rolled_loop = false;
};

double most_trips(const Plan& plan, const PlannedLoop& loop) { return plan.symbols[loop.counter].range.high + 1; }

void measure(const Plan& plan, const std::vector<Action>& body, std::vector<const PlannedLoop*>& inner,
             BodySize& size) {
  for (const Action& action : body) {
    if (action.loop >= 0) {
      const PlannedLoop& loop = plan.loops[action.loop];
      size.straight &= loop.straight;
      size.has_rolled_loop |= loop.rolled;
      inner.push_back(&loop);
      measure(plan, loop.body, inner, size);
      inner.pop_back();
      continue;
    }
    double copies = action.operation.count * action.lanes;
    for (const PlannedLoop* loop : inner) {
      if ((action.varies >> loop->depth & 1U) != 0 && !loop->rolled) copies *= most_trips(plan, *loop);
    }
    size.straight &= !ends_basic_block(action.operation);
    if (action.reference >= 0) {
      const Reference& reference = plan.references[action.reference];
      copies *= static_cast<double>(reference.pieces);
      if (reference.access.space == Space::global && reference.access.direction == Direction::load)
        size.global_loads += copies;
    }
    size.instructions += copies;
  }
}

bool has_dependence_through_memory(const Plan& plan, std::size_t first_reference) {
  constexpr std::size_t most_compared = 256;
  const auto references = std::span(plan.references).subspan(first_reference);
  if (references.size() > most_compared) return true;
  return std::any_of(references.begin(), references.end(), [&](const Reference& store) {
    return std::any_of(references.begin(), references.end(),
                       [&](const Reference& load) { return may_alias(store, load); });
  });
}

}  // namespace

std::int64_t choose_unrolling(const Plan& plan, PlannedLoop& loop, const LoopFacts& facts) {
  BodySize size;
  std::vector<const PlannedLoop*> inner;
  measure(plan, loop.body, inner, size);
  const double trips = most_trips(plan, loop);
  const bool counted = loop.distance.is_constant() && !loop.distance.runtime && trips <= longest_unrolled_loop;
  const bool small = trips * size.instructions <= most_unrolled_instructions &&
                     (facts.indexes_registers || trips * size.global_loads <= most_unrolled_global_loads);
  const bool asked = facts.pragma && (*facts.pragma == 0 || static_cast<double>(*facts.pragma) >= trips);
  loop.rolled = !counted || !(facts.pragma ? asked : small && !size.has_rolled_loop);

  std::int64_t factor = 1;
  if (!loop.rolled) {
    factor = static_cast<std::int64_t>(trips);
  } else if (facts.pragma.value_or(0) > 0) {
    factor = *facts.pragma;
  } else if (size.straight && !facts.runtime_step && size.instructions <= largest_partly_unrolled_body) {
    factor = partial_unrolling;
  }
  if (static_cast<double>(factor) > trips) factor = 1;
  const bool overlaps = size.straight && !has_dependence_through_memory(plan, facts.first_reference);
  loop.run = overlaps ? factor : 1;
  loop.straight = overlaps && !loop.rolled;
  return factor;
}

}  // namespace roofcast::description
