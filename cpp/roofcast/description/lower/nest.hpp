#pragma once

#include "roofcast/description/lower/activity.hpp"

namespace roofcast::description {

/// Says how often a block's threads pass a guard, over all iterations of a loop and of those around it.
struct Passes {
  ThreadMask threads{};   ///< These pass at least once.
  double iterations = 0;  ///< It counts those in which any thread passes.
  double warp_issues = 0;
  double lanes = 0;

  [[nodiscard]] double size() const { return warp_issues + lanes / warp_size; }
};

Passes count_passes(const Plan& plan, Sampler& sampler, Surveyor& surveyor, const Point& block, int guard, int loop);

/// Counts the trips of the thread that makes most, at a point of the loops around it.
double most_trips(Sampler& sampler, const PlannedLoop& loop, const Point& point, const ThreadMask& among);

}  // namespace roofcast::description
