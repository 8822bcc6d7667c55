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
  /// Whether a comparison that has never turned will do so within so many iterations. The mean so far then says nothing
  /// about the rest.
  [[nodiscard]] bool awaits_turn(i64 remaining) const;
  [[nodiscard]] bool has_leapt() const { return has_leapt_; }

 private:
  void note_turns();
  bool leap_exactly();
  bool leap_by_mean(const Counts& ends);
  /// The iterations before the first turn of a comparison that has not turned since an entry of `done`.
  [[nodiscard]] i64 iterations_before_rare_turn(i64 since) const;

  Iterations& loop_;
  std::map<const Effect*, i64> last_turns_;  ///< how many iterations had been run by then
  i64 watched_ = 0;                          ///< the iterations since the start or the last leap
  i64 next_mean_;                            ///< how many of them to wait for, before leaping by their mean
  bool has_leapt_ = false;
};

}  // namespace roofcast::sass
