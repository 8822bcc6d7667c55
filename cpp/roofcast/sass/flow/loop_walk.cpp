#include "roofcast/sass/flow/loop_walk.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>

#include "roofcast/base/format.hpp"
#include "roofcast/sampling/sample.hpp"
#include "roofcast/sass/decode/passes.hpp"
#include "roofcast/sass/flow/horizon.hpp"
#include "roofcast/sass/flow/leap.hpp"
#include "roofcast/sass/flow/loop_ends.hpp"
#include "roofcast/sass/flow/loop_sample.hpp"

namespace roofcast::sass {
namespace {

constexpr Effort finishing_effort = 2 * millisecond;   // A loop whose result is needed gets this.
constexpr Effort open_ended_effort = 6 * millisecond;  // A loop whose end only running can tell gets this.
constexpr Effort exhausting_effort = 60 * millisecond;
constexpr Effort exhaustive_factor = 1000;

constexpr int max_exact_skips = 4;
constexpr i64 settling_iterations = 4;  // After so many, a loop's first, special ones are over.
constexpr i64 address_samples = 8;      // So many iterations are run where addresses are irregular.

// After so many iterations in which no thread has left, an early exit is no longer expected.
constexpr i64 quiet_iterations = 64;
constexpr i64 quiet_iterations_on_data = 1024;

/// Where running alone can show the work, its mean is trusted after so many iterations at the earliest.
constexpr i64 telling_iterations = 1024;

class LoopWalk {
 public:
  LoopWalk(Machine& machine, LoopBody& body) : loop_(machine, body), world_(machine.world), body_(body) {}

  void run() {
    while (body_.unfinished()) {
      loop_.run_one();
      if (!body_.threads().any()) continue;
      if (spins()) {
        stop_spinning();
      } else if (loop_.next > deadline_ && loop_.latest().stored) {
        loop_.run_one(true);  // Its counter lies in memory, where skipping has not moved it.
      } else if (is_exhausted(loop_.machine)) {
        cut_off();
      } else if (!world_.exhaustive && !loop_.axis.is_shared()) {
        shorten();
      }
    }
    if (loop_.next > limit_on_trial_) world_.proven_loops.insert(&body_.code);
    loop_.finish();
  }

 private:
  enum class Attempt : std::uint8_t {
    done,       ///< Iterations were skipped, or the loop was ended.
    too_early,  ///< More must be run first.
    unsuited,   ///< This way does not apply to the loop.
  };

  /// Counts the iterations that were run since the last skip. Leaps are exact, so they do not count as skips.
  [[nodiscard]] i64 unbroken() const { return std::ssize(loop_.done) - unbroken_from_; }

  void shorten() {
    if (unbroken() >= next_attempt_ && loop_.in_a_row >= 2) {
      const i64 before = loop_.next;
      next_attempt_ = unbroken() + std::max<i64>(1, unbroken() / 3);
      try_to_skip();
      if (loop_.next != before) {
        next_attempt_ = 2;
        unbroken_from_ = std::ssize(loop_.done) - loop_.in_a_row;
      }
    }
    if (leaper_ && body_.threads().any()) leaper_->follow(ends_);
    assert(unbroken() >= loop_.in_a_row);
  }

  [[nodiscard]] bool spins() const {
    const Seen& seen = loop_.latest();
    if ((seen.exits & taint::published) != 0) return true;
    return !seen.stored && body_.threads() == seen.threads && loop_.progression.stands_still(body_.threads());
  }

  void stop_spinning() {
    loop_.machine.assume(
        formatted("The loop {} waits for memory that another thread must change; the wait is taken to end at once.",
                  loop_.place()));
    // One round counts: the last, unless most threads had left before it.
    const bool most_left = 2 * body_.threads().count() < loop_.latest().threads.count();
    loop_.run_one(true);
    loop_.done[loop_.done.size() - (most_left ? 1 : 2)].weight = 0;
  }

  void cut_off() {
    const bool on_guesses = (loop_.latest().exits & world_.memory.guessed_sources()) != 0;
    loop_.machine.warn(formatted(
        "The loop {} did not end on the given or assumed values and was cut off, so the time may be far too low; {}.",
        loop_.place(),
        on_guesses ? "state the contents of the buffers that it reads"
                   : "check the arguments, or give it a counted end"));
    loop_.run_one(true);
  }

  void try_to_skip() {
    if (!loop_.progression.find_steps(body_.threads(), Progression::Trust::taints)) {
      next_attempt_ = unbroken() + 1;
    } else if (skip_alike() == Attempt::unsuited) {
      skip_unlike();
    }
  }

  /// An inner loop's sum may decide when the outer one ends, as in Newton's method. So may stores that are read back.
  [[nodiscard]] bool worth_finishing(i64 remaining) const {
    const bool is_needed = (loop_.axis.depth > 0 && loop_.progression.has_irregular_result()) ||
                           (loop_.latest().stored && !world_.kernel.kept_stores.empty());
    return is_needed && !loop_.must_save() &&
           static_cast<double>(loop_.spent()) + loop_.effort_of(remaining) <= finishing_effort;
  }

  /// Tells how many of the latest iterations took the same path as the last, with the same threads and work.
  [[nodiscard]] i64 alike_in_a_row() const {
    const auto latest = loop_.done.rbegin();
    return std::find_if(
               latest, latest + std::min(loop_.in_a_row, loop_.next - loop_.last_exit),
               [&](const Iteration& each) { return each.shape != latest->shape || each.size != latest->size; }) -
           latest;
  }

  /// Tells how many more iterations will take the path of the last two, if only linear comparisons steer. The result is
  /// unset if those two differ.
  [[nodiscard]] std::optional<i64> horizon() const {
    const Seen &earlier = loop_.seen[1], &later = loop_.seen[2];
    const auto same = [](const Comparison& a, const Comparison& b) { return a.effect == b.effect && a.mask == b.mask; };
    if (alike_in_a_row() < 2 || body_.threads() != earlier.threads ||
        !std::equal(earlier.comparisons.begin(), earlier.comparisons.end(), later.comparisons.begin(),
                    later.comparisons.end(), same)) {
      return std::nullopt;
    }
    Counts further(world_.threads, never);
    for (std::size_t i = 0; i < later.comparisons.size(); ++i) {
      const Comparison& comparison = later.comparisons[i];
      if (comparison.feeds(later.steering, body_.axis) && !loop_.is_non_affine(comparison.taint))
        limit_by_comparison(earlier.comparisons[i], comparison, body_.threads(), further);
    }
    return *std::min_element(further.begin(), further.end());
  }

  /// The exact way is to skip to the horizon.
  Attempt skip_alike() {
    const Seen& seen = loop_.latest();
    if (loop_.is_non_affine(seen.steering) || seen.stored || exact_skips_ >= max_exact_skips) return Attempt::unsuited;
    const std::optional<i64> alike = horizon();
    if (alike >= never) {
      cut_off();
      return Attempt::done;
    }
    // Where the last iteration leaves midway, a whole one is run before it.
    const i64 count = alike.value_or(0) - (falls_through(body_.closing()) ? 0 : 1);
    if (count < 1) return loop_.in_a_row < settling_iterations ? Attempt::too_early : Attempt::unsuited;
    // Once a comparison within the loop turns, such a counter may come to steer.
    if (loop_.progression.has_irregular_counter() &&
        count + settling_iterations < loop_.longest(ends_by_counters(loop_.machine, body_, loop_.seen[1].comparisons,
                                                                     seen.comparisons, seen.exits)))
      return Attempt::unsuited;
    const bool needs_addresses = loop_.is_non_affine(seen.addressing) &&
                                 (loop_.in_a_row < address_samples || count <= address_samples) &&
                                 static_cast<double>(loop_.spent()) < 2 * loop_.allowance();
    if (needs_addresses || worth_finishing(count)) return Attempt::too_early;

    loop_.spread(loop_.done.size() - alike_in_a_row(), loop_.done.size(), count);
    loop_.skip(Counts(world_.threads, count), count);
    ++exact_skips_;
    return Attempt::done;
  }

  /// The other way is to find where the threads leave, and to sample the iterations up to there.
  void skip_unlike() {
    std::optional<Counts> ends = foresee_ends();
    if (!ends) return;
    const i64 remaining = loop_.longest(*ends);
    if (loop_.effort_of(remaining) <= loop_.allowance() || remaining <= settling_iterations ||
        worth_finishing(remaining))
      return;
    for (i64& end : *ends) end = std::min(end, remaining) + loop_.next;
    if (leaper_ || !sample_iterations(loop_, *ends, loop_.next + remaining)) run_on_or_extrapolate(*ends, remaining);
  }

  [[nodiscard]] bool is_costly() const { return loop_.spent() > open_ended_effort || loop_.must_save(); }
  [[nodiscard]] bool is_overdue() const { return is_costly() && loop_.next > quiet_iterations; }
  [[nodiscard]] bool is_quiet_for(i64 iterations) const {
    return loop_.next - loop_.last_exit > std::max(iterations, loop_.last_exit);
  }

  /// The result is unset while the loop must be run further to tell.
  std::optional<Counts> foresee_ends() {
    const Taint exits = loop_.latest().exits;
    const bool counted = !loop_.is_non_affine(exits);
    if (!counted && !is_costly() && !is_quiet_for(quiet_iterations / 4)) return std::nullopt;
    Counts further =
        ends_by_counters(loop_.machine, body_, loop_.seen[1].comparisons, loop_.latest().comparisons, exits);
    if (!counted) {
      if (std::optional<Counts> found = search(further)) return found;
      if (loop_.longest(further) < never) return may_take_limit(further) ? std::optional(further) : std::nullopt;
      further = ends_by_trend(loop_);
    }
    if (loop_.longest(further) >= never) {
      if (is_overdue() && !run_on_reserve()) cut_off();
      return std::nullopt;
    }
    if (!counted) {
      if (loop_.progression.has_real_counter() && !is_overdue()) return std::nullopt;  // Data may yet end it.
      loop_.progression.find_steps(body_.threads(), Progression::Trust::appearances);
      deadline_ = loop_.next + loop_.longest(further) + 2;
    }
    return further;
  }

  std::optional<Counts> search(const Counts& limits) {
    if (!searchable_ || loop_.next <= quiet_iterations || (loop_.latest().exits & taint::exchanged) != 0)
      return std::nullopt;
    std::optional<Counts> found = ends_by_search(loop_, limits);
    searchable_ = found && loop_.longest(*found) < never;
    return searchable_ ? found : std::nullopt;
  }

  /// Tells whether threads that have long stayed in a loop which can end early may be taken to run to its limit. Unless
  /// the data is a guess anyway, that is tried out once.
  bool may_take_limit(const Counts& further) {
    const Taint exits = loop_.latest().exits;
    const i64 quiet = (exits & taint::any_source) != 0 ? quiet_iterations_on_data : quiet_iterations;
    if (!is_overdue() && !is_quiet_for(quiet)) return false;
    const i64 remaining = loop_.longest(further);
    if (loop_.effort_of(remaining) <= loop_.allowance()) return false;
    const bool needs_trial =
        (exits & world_.memory.guessed_sources()) == 0 && !world_.proven_loops.contains(&body_.code);
    if (needs_trial && run_on_reserve()) {
      limit_on_trial_ = loop_.next + remaining;
      return false;
    }
    limit_on_trial_ = never;
    std::string sentence = formatted(
        "The loop {} can end early; threads that had not left it for a long time are taken to run to its limit",
        loop_.place());
    if (needs_trial && remaining > loop_.next) {
      loop_.machine.warn(sentence + ", so the time may be far too high; set the limit to the real number of trips.");
    } else {
      loop_.machine.assume(sentence + '.');
    }
    return true;
  }

  /// Tells whether this loop's share of the reserve allows more iterations, and if so charges them to it.
  bool run_on_reserve() {
    if (!reserve_floor_) reserve_floor_ = world_.reserve - static_cast<Effort>(world_.share_of_reserve());
    return loop_.on_reserve = world_.reserve > *reserve_floor_;
  }

  /// Finds the unbroken entries of `done` from the first of the longest up to the last of them, where that is most of
  /// them.
  [[nodiscard]] std::pair<std::size_t, std::size_t> whole_periods() const {
    const auto ran = std::span(loop_.done).subspan(unbroken_from_);
    const auto by_size = [](const Iteration& a, const Iteration& b) { return a.size < b.size; };
    const i64 first = std::ranges::max_element(ran, by_size) - ran.begin();
    const i64 last = ran.rend() - std::max_element(ran.rbegin(), ran.rend(), by_size) - 1;
    if (2 * (last - first) < std::ssize(ran)) return {unbroken_from_, loop_.done.size()};
    return {unbroken_from_ + first, unbroken_from_ + last};
  }

  /// Where only running shows the work, this runs on until its mean is known, and lets what ran stand for the rest.
  void run_on_or_extrapolate(const Counts& ends, i64 remaining) {
    if (!leaper_) leaper_.emplace(loop_);
    ends_ = ends;
    const auto differs = [&](const Iteration& each) { return each.size != loop_.done.back().size; };
    const bool varied = std::any_of(loop_.done.begin() + std::min(settling_iterations, std::ssize(loop_.done)),
                                    loop_.done.end(), differs);
    const auto [begin, end] = whole_periods();
    const auto ran = std::span(loop_.done).subspan(begin, end - begin);
    double trips = 0, size = 0;
    for (const Iteration& each : ran) trips += each.weight;
    for (const Iteration& each : ran) size += each.weight * each.size / trips;
    const double deviation = deviation_since(loop_, unbroken_from_);
    // While leaps carry the loop along, an event that is rarer than those so far is cheap to wait for.
    const bool awaits = leaper_->awaits_turn(remaining);
    const bool can_wait = awaits || (leaper_->has_leapt() && unbroken() < telling_iterations);
    // The rest may hold one long iteration more or less than the mean says.
    const double longest = std::ranges::max(ran, {}, &Iteration::size).size;
    const bool many = longest < sampling::wanted_deviation * size * (trips + static_cast<double>(remaining));
    const bool known =
        varied && many && trips >= telling_iterations && !can_wait && deviation < sampling::wanted_deviation;
    if (!known && run_on_reserve()) return;
    loop_.on_reserve = false;
    const auto skipped = static_cast<double>(loop_.skip_to(loop_.next + remaining, ends));
    for (std::size_t i = begin; i < end; ++i) loop_.done[i].weight *= 1 + skipped / trips;
    loop_.doubt.variance += std::pow(deviation * size * static_cast<double>(remaining), 2);
    if (!varied || (awaits && !leaper_->has_leapt())) loop_.doubt.unreached = &body_.closing();
  }

  Iterations loop_;
  World& world_;
  LoopBody& body_;
  i64 next_attempt_ = 2;  ///< Skipping is tried after so many unbroken iterations.
  i64 unbroken_from_ = 0;
  int exact_skips_ = 0;
  i64 deadline_ = never;        ///< A loop whose end was foreseen from a trend must have ended by then.
  i64 limit_on_trial_ = never;  ///< It is being tried out whether threads get to this last iteration.
  bool searchable_ = true;
  std::optional<Leaper> leaper_;  ///< It is set once only running can show the work.
  Counts ends_;                   ///< These were last foreseen for the leaper.
  std::optional<Effort> reserve_floor_;
};

}  // namespace

bool is_exhausted(const Machine& machine) {
  return machine.world.effort - machine.effort_at_start >
         exhausting_effort * (machine.world.exhaustive ? exhaustive_factor : 1);
}

void walk_loop(Machine& machine, LoopBody& body) { LoopWalk(machine, body).run(); }

}  // namespace roofcast::sass
