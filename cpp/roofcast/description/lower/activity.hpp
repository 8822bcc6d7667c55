#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "roofcast/description/lower/conditions.hpp"

namespace roofcast::description {

/// Says who passes a guard, over all iterations.
struct Activity {
  ThreadMask threads{};  ///< These pass at least once.
  std::uint32_t warps = 0;
  float share = 0;  ///< This is a share of the iterations, on average over those warps.
  float lanes = 0;
};

/// Knows the trips and the active threads of one block.
class BlockState {
 public:
  BlockState(const Plan& plan, Sampler& sampler, Surveyor& surveyor, const Point& block);

  /// Looks within a loop, or outside all loops for -1. The guard -1 is no guard.
  const Activity& activity(int guard, int loop);
  /// Counts those of the thread that makes most, on average over the enclosing loops.
  [[nodiscard]] double trips(int loop) const { return trips_[loop]; }
  /// Counts all that a loop makes. The code outside all loops, which is loop -1, makes one.
  [[nodiscard]] double iterations(int loop) const { return loop < 0 ? 1 : iterations_[loop]; }
  [[nodiscard]] const Point& point() const { return point_; }

  /// Returns sample `index` of `count`, spread over the iterations of the loops around and including `loop`.
  [[nodiscard]] Point sample(int loop, int index, int count) const;

 private:
  const Plan& plan_;
  Sampler& sampler_;
  Surveyor& surveyor_;
  Point point_;
  std::vector<double> trips_;
  std::vector<double> iterations_;
  std::map<std::pair<int, int>, Activity> activities_;
};

}  // namespace roofcast::description
