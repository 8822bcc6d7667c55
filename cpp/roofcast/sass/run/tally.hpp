#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>

#include "roofcast/sampling/space.hpp"
#include "roofcast/sass/run/listener.hpp"

namespace roofcast::sass {

/// Records how a comparison or a decision came out.
struct Branching {
  Taint taint = 0;
  std::array<i64, 2> threads{};  ///< It failed for the first number, and held for the second.

  void add(Taint from, const Mask& mask, const Mask& holds) {
    const int holding = holds.count();
    taint |= from;
    threads = {threads[0] + mask.count() - holding, threads[1] + holding};
  }

  /// Tells whether fewer than one thread in four had that outcome.
  [[nodiscard]] bool is_rare(bool holds) const { return 3 * threads[holds] < threads[!holds]; }
};

/// Listens to a scout's run. Whatever is scouted, blocks or iterations, varies along the grid's axes here.
class Tally final : public Listener {
 public:
  /// This branch or comparison must come out one way for all lanes, to show how much work that leads to.
  struct Forced {
    int id = -1;
    bool holds = false;
  };

  /// Says what a reading cannot vouch for.
  struct Blind {
    Taint random_sources = 0;
    bool other_threads = false;  ///< Only some of a block's threads have a lane.
    bool exchanges = false;      ///< Values that steer come from other threads, which a lane alone cannot give.
  };

  /// Forgets the lanes, but not what they met.
  void clear();

  void on_basic_block(Machine& machine, int basic_block, const Mask& mask) override;
  void on_instruction(Machine& machine, int instruction, const Mask& mask, const Mask& passing) override;
  void on_comparison(Machine& machine, const Effect& effect, const Mask& mask) override;
  void on_load(Machine& machine, const Addresses& at, const Mask& mask, Taint contents) override;
  void on_decision(Machine& machine, int instruction, Taint from, const Mask& chosen, const Mask& mask,
                   Taint exits) override;

  /// Work is held by warp, which here means the lanes of one point that are threads of one warp.
  using Work = std::array<float, max_block_threads>;
  /// Each point has a lane for each of these threads, which rise.
  void set_threads(std::span<const int> threads);
  /// Adds the iterations that a loop skips for each lane, at the mean of the two that it has run since `before`.
  void add_skipped(const Mask& mask, const std::vector<i64>& iterations, const Work& before);
  /// The run has only estimated what these lanes do.
  void doubt(const Mask& mask) { doubted_.add(mask); }

  /// Tells whether a condition may come out otherwise than the lanes show.
  static bool is_unsure(Taint from, const Blind& blind);
  /// Gives one reading for each point, and tells whether any of them may have missed a branch.
  bool read(const Blind& blind, std::span<sampling::Reading> readings);

  void open_loop(Taint axis) {
    branching_loops_ &= ~taint::non_affine(axis);
    turning_loops_ &= ~axis;
  }
  /// Tells whether some decision within a loop differs between its iterations.
  [[nodiscard]] bool branches_within(Taint axis) const { return (branching_loops_ & axis) != 0; }
  [[nodiscard]] bool non_affine_within(Taint axis) const { return taint::is_non_affine_along(branching_loops_, axis); }
  /// Tells whether the iterations in which it does so differ between points.
  [[nodiscard]] bool turns_within(Taint axis) const { return (turning_loops_ & axis) != 0; }

  Work work{};
  std::map<int, Branching> met;  ///< All unforced runs so far have met these comparisons and decisions.
  Taint trips = 0;               ///< The exits of their loops have this taint.
  Taint indexed_sources = 0;     ///< These were read at places that differ between points.
  std::set<int> loop_ends;       ///< These comparisons end a loop in which they vary.
  std::set<int> dividing;        ///< These came out both ways among the few threads of one point.
  bool estimated = false;        ///< Some lane was doubted.
  Forced forced;
  bool thorough = false;           ///< Loops that can hide work are run in full.
  i64 effort_limit = 0;            ///< Once the world's effort has reached this, none is.
  bool loads_are_unknown = false;  ///< What is loaded from places that differ between points is stale.

 private:
  struct Entry {
    Taint taint = 0;
    bool equality = false;
    std::array<Mask, 4> lanes{};  ///< The index is the outcome, plus 2 for those below.
  };

  /// A decision held for the lanes of `holds`, of those in `mask`.
  void note_decision(int id, Taint from, const Mask& mask, const Mask& holds);
  /// So did a comparison. `below` are the lanes whose left operand is the lesser, where the outcome does not show a
  /// lane's side.
  void note_comparison(int id, Taint from, const Mask& mask, const Mask& holds, const Mask& below, bool equality);
  void add_work(const Mask& mask, float instructions);

  Taint branching_loops_ = 0;
  Taint turning_loops_ = 0;
  bool turned_ = false;          ///< That has happened in some loop of this run.
  Taint joint_comparisons_ = 0;  ///< These vary both between points and in a loop.
  std::map<int, Entry> entries_;
  Mask doubted_;
  int width_ = 1;                                           ///< A point has so many lanes.
  int warps_ = 1;                                           ///< A point has so many warps.
  std::array<std::uint16_t, max_block_threads> warp_of_{};  ///< There is one for each lane.
};

}  // namespace roofcast::sass
