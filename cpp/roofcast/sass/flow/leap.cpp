#include "roofcast/sass/flow/leap.hpp"

#include <algorithm>

#include "roofcast/sass/decode/passes.hpp"
#include "roofcast/sass/flow/horizon.hpp"

namespace roofcast::sass {
namespace {

constexpr i64 shortest_leap = 4;  // iterations, below which running them is as cheap

/// Whether the last three iterations did the same, and all that they took in other than linearly stood still.
bool runs_straight(const Iterations& loop) {
  if (loop.in_a_row < std::ssize(loop.seen) || loop.latest().comparisons.size() >= max_passed_comparisons) return false;
  const auto same = [](const Comparison& a, const Comparison& b) {
    return a.effect == b.effect && a.mask == b.mask && (!a.effect->steers || keeps_order(a, b));
  };
  const auto like_last = [&](const Iteration& each) {
    return each.shape == loop.done.back().shape && each.size == loop.done.back().size;
  };
  return std::all_of(loop.done.end() - std::ssize(loop.seen), loop.done.end(), like_last) &&
         std::ranges::all_of(loop.seen, [&](const Seen& each) {
           return !each.stored && each.bends == loop.latest().bends && each.threads == loop.body.threads() &&
                  std::ranges::equal(each.comparisons, loop.latest().comparisons, same);
         });
}

/// The iterations before any comparison that steers can turn.
i64 iterations_before_turn(const Iterations& loop) {
  i64 count = never;
  for (std::size_t i = 0; i < loop.latest().comparisons.size(); ++i) {
    const Comparison &first = loop.seen[0].comparisons[i], &second = loop.seen[1].comparisons[i],
                     &third = loop.seen[2].comparisons[i];
    if (!third.effect->steers || (third.taint & loop.body.axis) == 0) continue;
    if (!moves_evenly(first, second, third, third.mask)) return 0;
    Counts further(loop.machine.lanes, never);
    limit_by_comparison(second, third, loop.body.threads(), further);
    // Floats only seem to move evenly, so they are looked at again halfway.
    count = std::min(count, std::ranges::min(further) / (third.is_real() ? 2 : 1));
  }
  return count;
}

}  // namespace

bool leap(Iterations& loop) {
  if (!runs_straight(loop)) return false;
  // Where the last iteration leaves midway, a whole one is run before it.
  const i64 count = iterations_before_turn(loop) - (falls_through(loop.body.closing()) ? 0 : 1);
  if (count < shortest_leap || count >= never / 4) return false;
  const Effort before = loop.world.effort;
  loop.progression.find_steps(loop.body.threads(), Progression::Trust::appearances);
  const bool even = loop.progression.steers_evenly();
  if (even) {
    loop.spread(loop.done.size() - loop.seen.size(), loop.done.size(), count);
    loop.skip(Counts(loop.machine.lanes, count), count);
  }
  if (loop.on_reserve) loop.world.charge_reserve(before);
  return even;
}

}  // namespace roofcast::sass
