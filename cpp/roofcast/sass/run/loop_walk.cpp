#include "roofcast/sass/run/loop_walk.hpp"

#include <algorithm>

#include "roofcast/base/format.hpp"
#include "roofcast/sass/decode/passes.hpp"
#include "roofcast/sass/run/fold.hpp"
#include "roofcast/sass/run/horizon.hpp"
#include "roofcast/sass/run/progression.hpp"

namespace roofcast::sass {
namespace {

constexpr Effort sampling_effort = 700 * microsecond;  // for an outermost loop; a third of that one level down
constexpr Effort finishing_effort = 2 * millisecond;   // for an inner loop whose result is needed
constexpr Effort open_ended_effort = 6 * millisecond;  // for a loop whose end only running it can tell
constexpr Effort hurried_effort = 12 * millisecond;    // in one block, after which samples are the fewest possible
constexpr Effort exhausting_effort = 60 * millisecond;
constexpr Effort exhaustive_factor = 100;

constexpr int max_exact_skips = 4;
constexpr int address_samples = 8;            // iterations to run where addresses are irregular
constexpr std::size_t max_comparisons = 256;  // that an inner loop passes to the outer one
constexpr i64 calm_iterations = 64;           // without an early exit, after which none is expected
constexpr i64 calm_iterations_on_data = 1024;

class LoopWalk {
 public:
  LoopWalk(Machine& machine, const CodeLoop& loop, LoopBody& body)
      : machine_(machine),
        world_(machine.world),
        body_(body),
        depth_(std::popcount(machine.open_loops)),
        axis_(origin::grid_axes + std::min(depth_, origin::loop_axes - 1)),
        progression_(machine, loop, axis_),
        outer_loops_(machine.open_loops),
        for_outer_(std::move(machine.comparisons)),
        effort_at_start_(world_.effort) {}

  void run() {
    machine_.open_loops |= origin::varies(axis_);
    progression_.observe();
    while (body_.unfinished()) {
      iterate(false);
      if (!body_.threads().any()) continue;
      if (spins()) {
        stop_spinning();
      } else if (is_exhausted(machine_) || index_ > deadline_) {
        cut_off();
      } else if (streak_ >= next_attempt_ && !world_.exhaustive && depth_ < origin::loop_axes) {
        next_attempt_ = streak_ + std::max<i64>(1, streak_ / 3);
        try_to_skip();
      }
    }
    finish();
  }

 private:
  /// What the latest iterations showed.
  struct Seen {
    Mask threads;
    Origin steering = 0;
    Origin addressing = 0;
    Origin exits = 0;
    bool stored = false;
    double size = 0;
    std::vector<Comparison> comparisons{};
  };

  [[nodiscard]] bool curves(Origin from) const { return (from & origin::curves(axis_)) != 0; }
  [[nodiscard]] Effort spent() const { return world_.effort - effort_at_start_; }
  [[nodiscard]] double iteration_effort() const {
    return static_cast<double>(spent()) / static_cast<double>(iterations_.size());
  }
  [[nodiscard]] bool hurried() const { return world_.effort - machine_.effort_at_start > hurried_effort; }
  [[nodiscard]] bool costly() const { return spent() > open_ended_effort || hurried(); }
  [[nodiscard]] bool overdue() const { return costly() && index_ > calm_iterations; }
  [[nodiscard]] double allowance() const {
    return hurried() ? 0 : static_cast<double>(sampling_effort) / (1 + 2 * depth_ * depth_);
  }

  /// An inner loop's sum may decide when the outer one ends, as in Newton's method.
  [[nodiscard]] bool worth_finishing(i64 remaining) const {
    return depth_ > 0 && !hurried() && progression_.has_irregular_result() &&
           static_cast<double>(spent()) + static_cast<double>(remaining) * iteration_effort() <= finishing_effort;
  }

  void iterate(bool leave) {
    std::rotate(seen_.begin(), seen_.begin() + 1, seen_.end());
    Seen& seen = seen_[2];
    seen.threads = body_.threads();
    seen.comparisons.clear();
    machine_.comparisons = std::move(seen.comparisons);
    const Origin steering = std::exchange(machine_.steering, 0), addressing = std::exchange(machine_.addressing, 0);
    const i64 changes = machine_.memory_changes;
    const Trace::Position begin = machine_.trace.end();

    seen.exits = body_.iterate(leave);

    const Trace::Position end = machine_.trace.end();
    seen.steering = std::exchange(machine_.steering, machine_.steering | steering);
    seen.addressing = std::exchange(machine_.addressing, machine_.addressing | addressing);
    seen.stored = machine_.memory_changes != changes;
    seen.comparisons = std::move(machine_.comparisons);
    seen.size = machine_.trace.size(world_.kernel, begin, end);
    iterations_.push_back({begin, end, index_++, machine_.trace.shape(world_.patterns, begin, end), seen.size});
    ++streak_;
    if (body_.threads() != seen.threads) last_exit_ = index_;
    pass_comparisons_outward(seen.comparisons);
    progression_.observe();
    world_.effort += 400;
  }

  /// An outer loop needs to know when any of this one's comparisons will come out differently.
  void pass_comparisons_outward(const std::vector<Comparison>& comparisons) {
    for (const Comparison& comparison : comparisons) {
      if ((comparison.origin & outer_loops_) == 0 || comparison.is_real()) continue;
      if (for_outer_.size() < max_comparisons) {
        for_outer_.push_back(comparison);
      } else {
        machine_.steering |= origin::curved(comparison.origin & outer_loops_);
      }
    }
  }

  [[nodiscard]] bool spins() const {
    if ((seen_[2].exits & origin::published) != 0) return true;
    return !seen_[2].stored && body_.threads() == seen_[2].threads && progression_.stands_still(body_.threads());
  }

  void stop_spinning() {
    world_.assumptions.insert(
        formatted("The loop {} waits for memory that another thread must change; the wait is taken to end at once.",
                  world_.place_of(body_.closing())));
    iterations_.back().weight = 0;
    iterate(true);
  }

  void cut_off() {
    if (index_ <= deadline_) {
      world_.assumptions.insert(
          formatted("The loop {} did not end on the given or assumed values and was cut off, so the time may be far "
                    "too low; state the contents of the buffers that it reads.",
                    world_.place_of(body_.closing())));
    }
    iterate(true);
  }

  void try_to_skip() {
    const Mask mask = body_.threads();
    if (!progression_.find_steps(mask, false)) {
      next_attempt_ = streak_ + 1;
    } else if (!skip_alike(mask)) {
      skip_by_sampling(mask);
    }
  }

  /// Where every branch is decided by linear comparisons, skips to the first iteration in which one turns.
  /// Returns false if the loop is not of that kind.
  bool skip_alike(const Mask& mask) {
    const Seen &earlier = seen_[1], &later = seen_[2];
    const auto same_effect = [](const Comparison& a, const Comparison& b) {
      return a.effect == b.effect && a.mask == b.mask;
    };
    if (curves(later.steering) || later.stored || exact_skips_ >= max_exact_skips) return false;
    if (earlier.size != later.size || iterations_.back().shape != iterations_[iterations_.size() - 2].shape ||
        mask != earlier.threads ||
        !std::equal(earlier.comparisons.begin(), earlier.comparisons.end(), later.comparisons.begin(),
                    later.comparisons.end(), same_effect)) {
      return streak_ < 4;
    }
    std::vector<i64> further(world_.threads, never);
    for (std::size_t i = 0; i < later.comparisons.size(); ++i) {
      if (matters(later.comparisons[i], later.steering) && !curves(later.comparisons[i].origin)) {
        limit_by_comparison(earlier.comparisons[i], later.comparisons[i], mask, further);
      }
    }
    i64 count = *std::min_element(further.begin(), further.end());
    if (count >= never) {
      cut_off();
      return true;
    }
    if (!falls_through(body_.closing())) --count;  // the last iteration leaves midway, so run a whole one before it
    if (count < 1) return streak_ < 4;
    if (worth_finishing(count)) return true;
    const bool needs_samples = streak_ < address_samples || count <= address_samples;
    if (curves(later.addressing) && needs_samples && static_cast<double>(spent()) < 2 * allowance()) return true;

    const u64 shape = iterations_.back().shape;
    const auto alike =
        std::find_if(iterations_.rbegin(), iterations_.rbegin() + streak_,
                     [&](const Iteration& each) { return each.shape != shape || each.size != later.size; }) -
        iterations_.rbegin();
    std::fill(further.begin(), further.end(), count);
    skip(mask, further, count);
    spread(iterations_.size() - alike, iterations_.size(), count);
    ++exact_skips_;
    return true;
  }

  [[nodiscard]] bool matters(const Comparison& comparison, Origin decisions) const {
    return (comparison.origin & origin::varies(axis_)) != 0 &&
           (decisions & origin::comparison(comparison.effect->word)) != 0;
  }

  /// For each thread, the iterations before the one in which a counter makes it leave. With `by_looks`, anything that
  /// has moved in equal steps counts as a counter; a float only once the loop is overdue.
  [[nodiscard]] std::vector<i64> iterations_before_exit(const Mask& mask, bool by_looks) const {
    std::vector<i64> further(world_.threads, never);
    for (const Comparison& later : seen_[2].comparisons) {
      if (!matters(later, seen_[2].exits) || (curves(later.origin) && !by_looks) || (later.is_real() && !overdue()))
        continue;
      const auto in = [&](const Seen& seen) {
        const auto found = std::find_if(seen.comparisons.begin(), seen.comparisons.end(),
                                        [&](const Comparison& each) { return each.effect == later.effect; });
        return found == seen.comparisons.end() ? nullptr : &*found;
      };
      const Comparison *first = in(seen_[0]), *second = in(seen_[1]);
      if (in(seen_[2]) != &later || second == nullptr) continue;
      if (!curves(later.origin) || (first != nullptr && streak_ >= 3 && moves_evenly(*first, *second, later, mask))) {
        limit_by_comparison(*second, later, mask, further);
      }
    }
    return further;
  }

  void skip_by_sampling(const Mask& mask) {
    const Origin exits = seen_[2].exits;
    const bool open_ended = curves(exits);
    const i64 quiet = index_ - last_exit_;
    if (open_ended && !costly() && quiet <= std::max(calm_iterations / 4, last_exit_)) return;

    const auto longest = [&](const std::vector<i64>& further) {
      i64 most = 0;
      mask.for_each([&](int thread) { most = std::max(most, further[thread]); });
      return most;
    };
    std::vector<i64> further = iterations_before_exit(mask, false);
    const bool by_looks = open_ended && longest(further) >= never;
    if (by_looks) further = iterations_before_exit(mask, true);
    const i64 remaining = longest(further);
    if (remaining >= never) {
      if (overdue()) cut_off();
      return;
    }
    const i64 calm = (exits & origin::any_source) != 0 ? calm_iterations_on_data : calm_iterations;
    if (open_ended && !by_looks && !overdue() && quiet <= std::max(calm, last_exit_)) return;
    if (static_cast<double>(remaining) * iteration_effort() <= allowance() || remaining <= 4 ||
        worth_finishing(remaining))
      return;
    if (by_looks) {
      progression_.find_steps(mask, true);
      deadline_ = index_ + remaining + 2;  // the counter may lie in memory, where skipping does not move it
    } else if (open_ended) {
      world_.assumptions.insert(formatted(
          "The loop {} can end early; threads that had not left it for a long time are taken to run to its limit.",
          world_.place_of(body_.closing())));
    }
    for (i64& iterations : further) iterations += index_;
    sample(further, index_ + remaining);
  }

  /// Splits the iterations up to `last` into strata, and runs a window of them in the middle of each.
  /// `ends` holds the iteration in which each thread leaves.
  void sample(const std::vector<i64>& ends, i64 last) {
    const i64 total = last - index_, strata = hurried() ? 1 : 4, finest = hurried() ? 1 : 16;
    std::vector<i64> warp_ends(max_warps);
    body_.threads().for_each(
        [&](int thread) { warp_ends[thread / warp_size] = std::max(warp_ends[thread / warp_size], ends[thread]); });
    // A window of 12 iterations, or a multiple, meets each phase of the common periods equally often.
    const auto affordable = static_cast<u64>(allowance() / iteration_effort()) / strata;
    const auto window = static_cast<i64>(
        affordable >= 12 ? affordable / 12 * 12 : std::bit_floor(std::max<u64>(affordable, depth_ == 0 ? 2 : 1)));
    while (body_.threads().any() && index_ < last) {
      i64 stop = std::min(last, index_ + ceil_div(total, strata));
      for (const i64 end : warp_ends) stop = end >= index_ + ceil_div(total, finest) ? std::min(stop, end) : stop;
      const i64 runs = std::min(window, stop - index_);
      i64 skipped = skip_to(index_ + (stop - index_ - runs) / 2, ends);
      const std::size_t first = iterations_.size();
      for (i64 i = 0; i < runs && body_.threads().any(); ++i) iterate(false);
      const std::size_t end = iterations_.size();
      skipped += skip_to(stop, ends);
      spread(std::min(first, end - 1), end, skipped);
    }
  }

  /// Threads that leave on the way stop before their last iteration, and all of those then run as one.
  i64 skip_to(i64 target, const std::vector<i64>& ends) {
    const Mask mask = body_.threads();
    if (target <= index_ || !mask.any()) return 0;
    bool some_leave = false;
    mask.for_each([&](int thread) { some_leave |= ends[thread] < target; });
    const i64 count = target - index_ - some_leave;
    std::vector<i64> iterations(world_.threads);
    mask.for_each([&](int thread) { iterations[thread] = std::clamp<i64>(ends[thread] - index_, 0, count); });
    skip(mask, iterations, count);
    if (some_leave) {
      iterate(false);
      iterations_.back().ragged = true;
    }
    return count;
  }

  void skip(const Mask& mask, const std::vector<i64>& iterations, i64 count) {
    progression_.advance(mask, iterations, index_);
    progression_.observe();
    index_ += count;
    streak_ = 0;
    next_attempt_ = 2;
  }

  /// Lets the iterations [begin, end) stand for skipped ones too.
  void spread(std::size_t begin, std::size_t end, i64 skipped) {
    for (std::size_t i = begin; i < end; ++i)
      iterations_[i].weight += static_cast<double>(skipped) / static_cast<double>(end - begin);
  }

  void finish() {
    if (!world_.exhaustive) fold(machine_.trace, iterations_, world_, axis_);
    machine_.comparisons = std::move(for_outer_);
    machine_.open_loops = outer_loops_;
    machine_.storing_loops &= outer_loops_;
    if (depth_ >= origin::loop_axes) return;
    const Origin own = origin::curved(origin::varies(axis_)) |
                       (depth_ == 0 ? origin::any_comparison | origin::stale | origin::published : 0);
    machine_.forget(own);
    machine_.steering &= ~own;
    machine_.addressing &= ~own;
  }

  Machine& machine_;
  World& world_;
  LoopBody& body_;
  int depth_;
  int axis_;
  Progression progression_;
  Origin outer_loops_;
  std::vector<Comparison> for_outer_;
  Effort effort_at_start_;

  std::vector<Iteration> iterations_;
  std::array<Seen, 3> seen_{};  ///< the latest last
  i64 index_ = 0;               ///< of the next iteration
  i64 streak_ = 0;              ///< iterations run since the last skip
  i64 next_attempt_ = 2;
  i64 last_exit_ = 0;
  i64 deadline_ = never * 4;
  int exact_skips_ = 0;
};

}  // namespace

bool is_exhausted(const Machine& machine) {
  return machine.world.effort - machine.effort_at_start >
         exhausting_effort * (machine.world.exhaustive ? exhaustive_factor : 1);
}

void walk_loop(Machine& machine, const CodeLoop& loop, LoopBody& body) { LoopWalk(machine, loop, body).run(); }

}  // namespace roofcast::sass
