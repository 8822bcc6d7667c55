#include "roofcast/sass/flow/loop_ends.hpp"

#include <algorithm>

#include "roofcast/sass/flow/horizon.hpp"
#include "roofcast/sass/flow/scout.hpp"

namespace roofcast::sass {
namespace {

constexpr i64 farthest_search = i64{1} << 40;

const Comparison* first_like(const Comparison& wanted, const std::vector<Comparison>& comparisons) {
  const auto found = std::find_if(comparisons.begin(), comparisons.end(),
                                  [&](const Comparison& each) { return each.effect == wanted.effect; });
  return found == comparisons.end() ? nullptr : &*found;
}

}  // namespace

Counts ends_by_counters(const Machine& machine, const LoopBody& body, const std::vector<Comparison>& earlier,
                        const std::vector<Comparison>& later, Taint exits) {
  Counts further(machine.lanes, never);
  for (const Comparison& comparison : later) {
    if (!body.ends_by(comparison, exits) || taint::is_non_affine_along(comparison.taint, body.axis)) continue;
    const Comparison* before = first_like(comparison, earlier);
    if (before != nullptr && first_like(comparison, later) == &comparison)
      limit_by_comparison(*before, comparison, body.threads(), further);
  }
  return further;
}

Counts ends_by_trend(const Iterations& loop) {
  Counts further(loop.machine.lanes, never);
  for (const Comparison& third : loop.latest().comparisons) {
    if (!loop.body.ends_by(third, loop.latest().exits) || loop.in_a_row < std::ssize(loop.seen)) continue;
    if (loop.receding.contains(third.effect)) continue;
    // A float that is multiplied by nearly 1 looks even too, so there must be one that is added to.
    if (third.is_real() && !loop.progression.has_real_counter()) continue;
    const Comparison *first = first_like(third, loop.seen[0].comparisons),
                     *second = first_like(third, loop.seen[1].comparisons);
    if (first != nullptr && second != nullptr && first_like(third, loop.latest().comparisons) == &third &&
        moves_evenly(*first, *second, third, loop.body.threads())) {
      limit_by_comparison(*second, third, loop.body.threads(), further);
    }
  }
  return further;
}

std::optional<Counts> ends_by_search(Iterations& loop, const Counts& limits) {
  struct Bracket {
    i64 stays = -1;
    i64 leaves = never;
    bool found = false;  ///< The lane was seen to leave at `leaves`, which is not just the limit.
  };
  std::vector<Seat> seats;
  std::vector<Bracket> brackets;
  loop.body.threads().for_each([&](int thread) {
    seats.push_back({thread});
    brackets.push_back({.leaves = limits[thread]});
  });
  Tally tally;
  tally.loads_are_unknown = true;
  const auto is_open = [](const Bracket& each) { return each.leaves - each.stays > 1 && each.stays < farthest_search; };
  while (std::any_of(brackets.begin(), brackets.end(), is_open)) {
    for (std::size_t lane = 0; lane < seats.size(); ++lane) {
      const auto [stays, leaves, found] = brackets[lane];
      // Steps grow by a half and do not double, so as not to pass the end and land where a square has overflowed.
      const i64 ahead = found ? (stays + leaves) / 2 : std::min(stays + stays / 2 + 2, leaves - 1);
      seats[lane].block[0] = std::max<i64>(ahead, 0);
    }
    const IterationRun run = scout_iterations(loop, tally, seats, Mask::of_first(static_cast<int>(seats.size())));
    if ((run.exits & taint::stale) != 0) return std::nullopt;
    for (int lane = 0; lane < std::ssize(seats); ++lane) {
      Bracket& bracket = brackets[lane];
      if (!is_open(bracket)) continue;
      (run.staying.has(lane) ? bracket.stays : bracket.leaves) = seats[lane].block[0];
      bracket.found |= !run.staying.has(lane);
    }
  }
  Counts further = limits;
  for (std::size_t lane = 0; lane < seats.size(); ++lane) further[seats[lane].thread] = brackets[lane].leaves;
  return further;
}

}  // namespace roofcast::sass
