#pragma once

#include <set>
#include <vector>

#include "roofcast/sass/flow/fold.hpp"
#include "roofcast/sass/flow/loop_body.hpp"
#include "roofcast/sass/flow/progression.hpp"

namespace roofcast::sass {

/// Holds what one iteration showed.
struct Seen {
  Mask threads;
  Taint steering = 0;
  Taint addressing = 0;
  Taint exits = 0;
  bool stored = false;
  u64 bends = 0;  ///< It added this to Tracer::bends.
  std::vector<Comparison> comparisons{};
};

/// An inner loop passes at most so many to the outer one.
inline constexpr std::size_t max_passed_comparisons = 256;

/// Holds a number of iterations for each thread.
using Counts = std::vector<i64>;

/// Runs and skips the iterations of one execution of a loop as it is told, and keeps their record.
class Iterations {
 public:
  Iterations(Machine& running, LoopBody& loop);

  /// With `leave`, it is the last for all threads.
  void run_one(bool leave = false);
  /// Moves each thread on by its own count, and the loop by `count`.
  void skip(const Counts& counts, i64 count);
  /// `ends` holds the iteration in which each thread leaves. Those that leave on the way stop before their last
  /// iteration, and all of those then run as one. Returns how many were skipped.
  i64 skip_to(i64 target, const Counts& ends);
  /// Lets those of `done` in [begin, end) stand for skipped ones too.
  void spread(std::size_t begin, std::size_t end, i64 skipped);
  /// Folds them in the trace.
  void finish();

  [[nodiscard]] const Seen& latest() const { return seen[2]; }
  [[nodiscard]] bool is_non_affine(Taint from) const { return taint::is_non_affine_along(from, body.axis); }
  [[nodiscard]] i64 longest(const Counts& counts) const;
  [[nodiscard]] std::string place() const { return world.place_of(body.closing()); }

  [[nodiscard]] Effort spent() const { return world.effort - effort_at_start_; }
  /// Gives the effort of running so many more, at the mean so far.
  [[nodiscard]] double effort_of(i64 count) const;
  /// Tells whether the block has been so costly that samples are the fewest possible.
  [[nodiscard]] bool must_save() const;
  /// Returns what the rest of this loop may cost.
  [[nodiscard]] double allowance() const;

  Machine& machine;
  Tracer& tracer;
  World& world;
  LoopBody& body;
  const OpenAxis axis;
  Progression progression;
  const i64 first_basic_block_run;
  std::vector<Iteration> done;
  std::array<Seen, 3> seen{};  ///< The latest comes last.
  i64 next = 0;                ///< This is the index of the next iteration.
  i64 in_a_row = 0;            ///< So many were run since the last skip.
  i64 last_exit = 0;           ///< So many had been run or skipped when a thread last left.
  bool on_reserve = false;     ///< Iterations are charged to the world's reserve.
  /// These comparisons end the loop, and their operands have moved apart in an iteration that was not linear.
  std::set<const Effect*> receding;
  Doubt doubt;  ///< It is about this loop itself.

 private:
  void note_receding();
  void pass_comparisons_outward(const std::vector<Comparison>& comparisons);

  std::vector<Comparison> for_outer_;
  Effort effort_at_start_;
  Effort running_effort_ = 0;
  Taint exits_ = 0;
  Doubt outer_doubt_;
};

}  // namespace roofcast::sass
