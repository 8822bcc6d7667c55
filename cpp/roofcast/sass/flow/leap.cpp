#include "roofcast/sass/flow/leap.hpp"

#include <algorithm>
#include <span>

#include "roofcast/sampling/sample.hpp"
#include "roofcast/sass/decode/passes.hpp"
#include "roofcast/sass/flow/horizon.hpp"
#include "roofcast/sass/flow/loop_sample.hpp"

namespace roofcast::sass {
namespace {

constexpr i64 shortest_leap = 4;  // Running fewer iterations is as cheap as leaping.

/// A mean is taken over a multiple of this, so that each of its batches meets the phases of 2, 3, 4 and 6 equally
/// often.
constexpr i64 mean_iterations = Progression::habit_iterations;

/// Counts the iterations before a comparison turns. The result is unset if the comparison does not move evenly.
std::optional<i64> iterations_before_turn(const Iterations& loop, const Comparison& first, const Comparison& second,
                                          const Comparison& third) {
  if (!third.effect->steers || (third.taint & loop.body.axis) == 0) return never;
  if (!moves_evenly(first, second, third, third.mask.within(second.mask).within(first.mask))) return std::nullopt;
  Counts further(loop.machine.lanes, never);
  limit_by_comparison(second, third, loop.body.threads(), further);
  // Floats only seem to move evenly, so they are looked at again halfway.
  const i64 count = std::ranges::min(further);
  return third.is_real() && count < never ? count / 2 : count;
}

/// Tells whether the last three iterations did the same, and all that they took in other than linearly stood still.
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

}  // namespace

Leaper::Leaper(Iterations& loop) : loop_(loop), next_mean_(mean_iterations) {
  loop.tracer.watch_bends(loop.body.axis, true);
}

void Leaper::follow(const Counts& ends) {
  ++watched_;
  if (loop_.in_a_row >= 2) note_turns();
  const Effort before = loop_.world.effort;
  // Watching bends is costly, so it stops where it has long led to nothing.
  const bool watches_bends = watched_ <= mean_iterations;
  if (watches_bends ? watched_ > std::ssize(loop_.seen) && leap_exactly() : leap_by_mean(ends)) {
    has_leapt_ = true;
    watched_ = 0;
    next_mean_ = mean_iterations;
  }
  loop_.tracer.watch_bends(loop_.body.axis, watched_ < mean_iterations);
  if (loop_.on_reserve) loop_.world.charge_reserve(before);
}

void Leaper::note_turns() {
  const std::vector<Comparison>& before = loop_.seen[1].comparisons;
  for (const Comparison& later : loop_.latest().comparisons) {
    const auto earlier = std::ranges::find(before, later.effect, &Comparison::effect);
    if (later.effect->steers && earlier != before.end() && !keeps_order(*earlier, later))
      last_turns_[later.effect] = std::ssize(loop_.done);
  }
}

bool Leaper::leap_exactly() {
  if (!runs_straight(loop_)) return false;
  const auto& [first, second, third] = loop_.seen;
  i64 count = never;
  for (std::size_t i = 0; i < third.comparisons.size(); ++i) {
    count = std::min(
        count,
        iterations_before_turn(loop_, first.comparisons[i], second.comparisons[i], third.comparisons[i]).value_or(0));
  }
  // Where the last iteration leaves midway, a whole one is run before it.
  count -= falls_through(loop_.body.closing()) ? 0 : 1;
  if (count < shortest_leap || count >= never / 2) return false;
  loop_.progression.find_steps(loop_.body.threads(), Progression::Trust::appearances);
  if (!loop_.progression.steers_evenly()) return false;
  loop_.spread(loop_.done.size() - loop_.seen.size(), loop_.done.size(), count);
  loop_.skip(Counts(loop_.machine.lanes, count), count);
  return true;
}

// Where frequent events lie between the rare ones, the latest iterations stand for all up to the next rare one.
bool Leaper::leap_by_mean(const Counts& ends) {
  const i64 run = std::min(watched_, loop_.in_a_row) - static_cast<i64>(loop_.seen.size());
  if (run < next_mean_) return false;
  const i64 length = next_mean_ == mean_iterations ? mean_iterations : next_mean_ / 2,
            first = std::ssize(loop_.done) - length;
  next_mean_ *= 2;
  const i64 turn = iterations_before_rare_turn(first), remaining = loop_.longest(ends) - loop_.next;
  // The last leap ends with the loop, since the next event lies beyond it.
  const i64 count = std::min(turn, remaining) - 1;
  if (count <= length || (turn >= remaining && !has_leapt_) ||
      deviation_since(loop_, first) >= sampling::wanted_deviation)
    return false;
  loop_.progression.find_steps(loop_.body.threads(), Progression::Trust::habit);
  loop_.spread(first, first + length, loop_.skip_to(loop_.next + count, ends));
  return true;
}

i64 Leaper::iterations_before_rare_turn(i64 since) const {
  i64 count = never;
  for (const Comparison& third : loop_.latest().comparisons) {
    const auto turn = last_turns_.find(third.effect);
    if ((turn != last_turns_.end() && turn->second > since) || loop_.body.ends_by(third, loop_.latest().exits))
      continue;
    const auto in = [&](const Seen& seen) {
      const auto found = std::ranges::find(seen.comparisons, third.effect, &Comparison::effect);
      return found == seen.comparisons.end() ? nullptr : &*found;
    };
    // One that has turned before may do so at any time.
    const i64 unforeseen = turn == last_turns_.end() ? never : 0;
    const Comparison *first = in(loop_.seen[0]), *second = in(loop_.seen[1]);
    if (first != nullptr && second != nullptr && in(loop_.latest()) == &third)
      count = std::min(count, iterations_before_turn(loop_, *first, *second, third).value_or(unforeseen));
  }
  return count;
}

bool Leaper::awaits_turn(i64 remaining) const {
  return loop_.in_a_row < std::ssize(loop_.seen) || iterations_before_rare_turn(0) < remaining;
}

}  // namespace roofcast::sass
