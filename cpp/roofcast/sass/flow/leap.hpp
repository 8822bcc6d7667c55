#pragma once

#include <map>

#include "roofcast/sass/flow/iterations.hpp"

namespace roofcast::sass {

/// A threshold that moves when it is met, or a countdown that starts again, is linear between two such events. A *leap*
/// skips the iterations up to the next one. This watches a loop that is being run, and leaps wherever it can.
class Leaper {
 public:
  explicit Leaper(Iterations& loop);

  /// Call after every iteration. `ends` holds the iteration in which each thread leaves.
  void follow(const Counts& ends);
  /// Tells whether a comparison that has never turned will do so within so many iterations. The mean so far then says
  /// nothing about the rest.
  [[nodiscard]] bool awaits_turn(i64 remaining) const;
  [[nodiscard]] bool has_leapt() const { return has_leapt_; }

 private:
  void note_turns();
  bool leap_exactly();
  bool leap_by_mean(const Counts& ends);
  /// Counts the iterations before the first turn of a comparison that has not turned since an entry of `done`.
  [[nodiscard]] i64 iterations_before_rare_turn(i64 since) const;

  Iterations& loop_;
  std::map<const Effect*, i64> last_turns_;  ///< Each tells how many iterations had been run by then.
  i64 watched_ = 0;                          ///< So many iterations were run since the start or the last leap.
  i64 next_mean_;                            ///< So many must be run before a leap by their mean.
  bool has_leapt_ = false;
};

}  // namespace roofcast::sass
