#include "roofcast/description/lower/nest.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "roofcast/base/format.hpp"
#include "roofcast/sampling/hashing.hpp"
#include "roofcast/sampling/sample.hpp"

namespace roofcast::description {
namespace {

constexpr double few_points = 32;         // So few are all looked at, with no census.
constexpr double listed_points = 16'384;  // So many are all read, whatever they guard.
constexpr double longest_axis = 0x1p60;

double trips_over(double distance, const PlannedLoop& loop) {
  return std::max(0.0, std::ceil(distance / static_cast<double>(loop.step)));
}

/// Presents the iterations of a loop and of those around it as a space. Its axes are the counters that something
/// depends on; every other loop only multiplies the weight of a point.
class Nest {
 public:
  Nest(const Plan& plan, Sampler& sampler, const Point& block, int guard, int loop)
      : sampler_(sampler), block_(block), comparisons_(sampler, on_loops), steady_(all_threads(sampler)) {
    std::vector<const Condition*> conditions;
    for (int at = guard; at >= 0; at = plan.guards[at].parent) {
      const std::vector<Condition>& own = plan.guards[at].conditions;
      for (auto condition = own.rbegin(); condition != own.rend(); ++condition) conditions.push_back(&*condition);
    }
    // The outermost come first, since those may keep an inner one from dividing by zero.
    for (auto each = conditions.rbegin(); each != conditions.rend() && is_passable(); ++each) add(**each);
    for (int at = loop; at >= 0 && is_passable(); at = plan.loops[at].parent) add(plan.loops[at]);
  }

  [[nodiscard]] bool is_passable() const { return steady_ != ThreadMask{}; }
  [[nodiscard]] const sampling::Box& space() const { return space_; }

  sampling::Reading read(const sampling::Index& index) {
    const Point point = point_at(index);
    const Passes passes = passes_at(index);
    sampling::Reading reading = weight_at(point) == 0 ? sampling::Reading{} : comparisons_.read(point, 0);
    return {sampling::mixed(warps_of(passes.threads), count_of(passes.threads)), reading.sides, passes.size(),
            reading.linear && even_};
  }

  /// Finds which threads pass at one point.
  Passes passes_at(const sampling::Index& index) {
    const Point point = point_at(index);
    Passes passes;
    const double weight = weight_at(point);
    if (weight == 0) return passes;
    passes.threads = steady_;
    for (const Condition* condition : varying_) narrow(passes.threads, sampler_, *condition, point);
    passes.warp_issues = weight * std::popcount(warps_of(passes.threads));
    passes.lanes = weight * count_of(passes.threads);
    passes.iterations = passes.lanes > 0 ? weight : 0;
    return passes;
  }

 private:
  struct Axis {
    const PlannedLoop* loop = nullptr;
    std::int64_t count = 1;
    bool ragged = false;  ///< If set, its trips differ between the iterations around it.
  };

  void add(const Condition& condition) {
    if ((sampler_.symbols().depends(condition.form) & on_loops) == 0)
      return narrow(steady_, sampler_, condition, block_);
    const Passing passing = who_passes(sampler_, condition, block_, on_loops);
    if (passing == Passing::nobody) steady_ = {};
    if (passing != Passing::some) return;
    varying_.push_back(&condition);
    comparisons_.add_truth(condition.form);
  }

  /// The innermost comes first, so that it is known by then whether anything depends on this loop's counter.
  void add(const PlannedLoop& loop) {
    const bool is_axis = (comparisons_.depends >> loop.depth & 1U) != 0;
    const bool ragged = (sampler_.symbols().depends(loop.distance) & on_loops) != 0;
    comparisons_.add_amount(loop.distance);
    if (!is_axis) return multipliers_.push_back(&loop);
    const double trips = ragged ? trips_over(sampler_.range(loop.distance, block_, on_loops).high, loop)
                                : most_trips(sampler_, loop, block_, steady_);
    if (trips == 0) steady_ = {};
    if (!(trips <= longest_axis)) fail("the trips of a loop have no bound; limit them, as in min(trips, 1000)");
    axes_.push_back({&loop, std::max<std::int64_t>(static_cast<std::int64_t>(trips), 1), ragged});
    // Loops beyond the space's axes share its last one.
    std::int64_t& count = space_.count[std::min<std::size_t>(axes_.size(), sampling::space_axes) - 1];
    if (static_cast<double>(count) * trips > longest_axis)
      fail("loops make more than {:.0g} trips together", longest_axis);
    count *= axes_.back().count;
    even_ &= axes_.size() <= sampling::space_axes && !ragged;
  }

  [[nodiscard]] Point point_at(sampling::Index index) const {
    Point point = block_;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      std::int64_t& rest = index[std::min<std::size_t>(axis, sampling::space_axes - 1)];
      point.counters[axes_[axis].loop->depth] = rest % axes_[axis].count;
      rest /= axes_[axis].count;
    }
    return point;
  }

  /// The weight is 0 where a ragged loop has ended.
  double weight_at(const Point& point) {
    for (auto axis = axes_.rbegin(); axis != axes_.rend(); ++axis) {
      if (axis->ragged &&
          static_cast<double>(point.counters[axis->loop->depth]) >= most_trips(sampler_, *axis->loop, point, steady_))
        return 0;
    }
    double weight = 1;
    for (const PlannedLoop* loop : multipliers_) weight *= most_trips(sampler_, *loop, point, steady_);
    return weight;
  }

  Sampler& sampler_;
  Point block_;
  Comparisons comparisons_;
  ThreadMask steady_{};  ///< These pass the conditions that no loop changes.
  std::vector<const Condition*> varying_;
  std::vector<Axis> axes_;
  std::vector<const PlannedLoop*> multipliers_;
  sampling::Box space_;
  bool even_ = true;  ///< If set, each axis of the space is one counter, over its whole range.
};

void add_passes(Passes& sum, const Passes& passes, double points) {
  for (std::size_t warp = 0; warp < sum.threads.size(); ++warp) sum.threads[warp] |= passes.threads[warp];
  sum.iterations += points * passes.iterations;
  sum.warp_issues += points * passes.warp_issues;
  sum.lanes += points * passes.lanes;
}

}  // namespace

double most_trips(Sampler& sampler, const PlannedLoop& loop, const Point& point, const ThreadMask& among) {
  if ((sampler.symbols().depends(loop.distance) & on_thread) == 0)
    return trips_over(static_cast<double>(sampler.integer(loop.distance, point)), loop);
  const Column distances = sampler.column(loop.distance, point);
  std::int64_t farthest = 0;
  for (std::size_t thread = 0; thread < distances.size(); ++thread) {
    if ((among[thread / warp_size] >> thread % warp_size & 1U) != 0) farthest = std::max(farthest, distances[thread]);
  }
  return trips_over(static_cast<double>(farthest), loop);
}

Passes count_passes(const Plan& plan, Sampler& sampler, Surveyor& surveyor, const Point& block, int guard, int loop) {
  Nest nest(plan, sampler, block, guard, loop);
  Passes sum;
  if (!nest.is_passable()) return sum;
  const sampling::Box& space = nest.space();
  if (space.points() <= few_points) {
    space.for_each([&](const sampling::Index& index) { add_passes(sum, nest.passes_at(index), 1); });
    return sum;
  }
  const bool matters = guard < 0 || space.points() <= listed_points || guards_a_loop(plan, guard) ||
                       (plan.symbols.depends(plan.loops[loop].distance) & on_thread) != 0;
  const sampling::Census census =
      surveyor.census(space, [&](const sampling::Index& index) { return nest.read(index); }, matters, sampler);
  sampling::Sample sample(census, 1);
  surveyor.refine(sample, census, [&](const sampling::Index& index) { return nest.passes_at(index).size(); }, matters);
  surveyor.missed |= matters && sample.total() == 0 && !census.complete;
  for (const sampling::Pick& pick : sample.picks())
    add_passes(sum, nest.passes_at(pick.index), pick.points * pick.scale);
  return sum;
}

}  // namespace roofcast::description
