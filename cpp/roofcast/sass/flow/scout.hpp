#pragma once

#include <functional>
#include <set>

#include "roofcast/sampling/census.hpp"
#include "roofcast/sass/flow/block_walk.hpp"
#include "roofcast/sass/flow/iterations.hpp"

namespace roofcast::sass {

/// Holds what real runs have shown about the conditions that vary along some axes and do not depend on chance.
struct Guidance {
  Mask witnesses;     ///< These threads come nearest to either side of each condition.
  std::set<int> ids;  ///< The conditions are numbered as in Tracer::guides.
  Taint taint = 0;

  /// Takes in the guides that the machine has noted since a run of a basic block. Only threads of `among` become
  /// witnesses.
  void follow(const Machine& machine, Taint along, const Mask& among, i64 since_basic_block_run = 0);
  /// Tells whether a scout would now see more than with what was known earlier.
  [[nodiscard]] bool adds_to(const Guidance& earlier) const {
    return witnesses != earlier.witnesses || (taint & ~earlier.taint & (taint::exchanged | taint::thread)) != 0;
  }
  [[nodiscard]] bool any() const { return !ids.empty(); }
};

/// Reads blocks or iterations by running what steers, for a few threads of each, as the lanes of one machine.
class Scout final : private sampling::Reader {
 public:
  /// Starts the world's scouting machine on the seats, and runs it. A seat's block is the point to read.
  using Pass = std::function<void(Tally&, std::span<const Seat>)>;

  /// With `whole_blocks`, a pass holds all the threads of one point, which can then exchange values.
  Scout(World& world, const Guidance& guidance, const Mask& all_threads, Pass pass, bool whole_blocks = false);

  /// Takes a census within an effort. If that leaves a doubt, it takes a better one from the reserve.
  sampling::Census survey(const sampling::Box& space, Effort effort, std::size_t max_strata);

  /// Tells whether the last census has met every branch that any point takes.
  [[nodiscard]] bool saw_all() const { return complete_ && !may_miss_; }
  /// Tells whether the first census left such a doubt that it was taken again with all threads and whole loops.
  [[nodiscard]] bool was_thorough() const { return tally_.thorough; }
  /// Tells whether its lanes came to all those conditions. One that they did not lies in iterations that a scout skips.
  [[nodiscard]] bool met_all(const std::set<int>& ids) const;
  /// Tells whether a decision depends on a register that only running the iterations in order can work out.
  [[nodiscard]] bool met_stale() const;
  /// Tells whether such a register decides if loops run, or how long.
  [[nodiscard]] bool stale_steers_loops() const { return (steering_loops_ & taint::stale) != 0; }
  /// A suspect is a condition whose rare outcome leads to much work, and which the last census may have missed in some
  /// points.
  [[nodiscard]] bool has_suspect() const { return suspect_.factor > 0; }
  /// Returns what it is worth to find the points that have that outcome.
  [[nodiscard]] double search_effort() const;
  /// Gives its instruction if that work is very much and no run has had the outcome at all, and else null.
  [[nodiscard]] const Instruction* unreached() const;
  /// Tells whether a real array decides how long loops run, and the last census has not read all of it. One that all
  /// points read at the same places has been read.
  [[nodiscard]] bool left_data_unread() const;

 private:
  struct Suspect {
    double factor = 0;  ///< The outcome multiplies a point's work by this.
    Tally::Forced outcome{};
    bool seen = false;
    bool rare = true;
  };

  void read(std::span<const sampling::Index> points, std::span<sampling::Reading> readings) override;
  [[nodiscard]] double affordable() const override;

  sampling::Census take(const sampling::Box& space, Effort effort, std::size_t max_strata);
  void look_at_branches();
  void weigh_conditions(sampling::Census& census);
  [[nodiscard]] Suspect unweighable_suspect() const;
  [[nodiscard]] bool is_worth_weighing(int id, const Branching& branching, bool holds) const;
  [[nodiscard]] Tally::Blind blind() const;
  void seat_threads(const Mask& threads);

  World& world_;
  const Guidance& guidance_;
  Mask all_threads_;
  Pass pass_;
  bool whole_blocks_;
  Tally tally_;
  std::vector<int> threads_;  ///< These have a lane at each point.
  double point_effort_ = 0;
  bool complete_ = false;
  bool may_miss_ = false;
  Suspect suspect_;
  Taint steering_loops_ = 0;  ///< This decides whether loops run, and how long.
};

/// Scouts one iteration of a real run's loop in the lanes of `present`. The first axis of a seat's block tells how many
/// iterations after the next one that is.
IterationRun scout_iterations(Iterations& loop, Tally& tally, std::span<const Seat> seats, const Mask& present);

}  // namespace roofcast::sass
