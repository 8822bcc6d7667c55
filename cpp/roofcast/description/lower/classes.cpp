#include "roofcast/description/lower/classes.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "roofcast/sampling/clusters.hpp"
#include "roofcast/sampling/hashing.hpp"
#include "roofcast/sampling/sample.hpp"

namespace roofcast::description {
namespace {

// This share of the work may be misstated, since each further kind costs a sweep as much as the first.
constexpr double negligible_error = 0.008;
constexpr double few_blocks = 1000;  // So many are about a wave, in which each block counts.
constexpr double usual_blocks = 8;
constexpr double tolerated_access_error = 0.02;

/// Calls `visit(action, loop)` for each instruction of the plan.
template <class Visit>
void for_each_instruction(const Plan& plan, const Visit& visit) {
  for (int loop = -1; loop < std::ssize(plan.loops); ++loop) {
    for (const Action& action : loop < 0 ? plan.body : plan.loops[loop].body) {
      if (action.loop < 0) visit(action, loop);
    }
  }
}

/// Presents the blocks of a launch as a space.
class Grid {
 public:
  Grid(const Plan& plan, Sampler& sampler)
      : plan_(plan), sampler_(sampler), comparisons_(sampler, on_block), entered_(plan.guards.size()) {
    for (const Guard& guard : plan.guards) {
      for (const Condition& condition : guard.conditions) {
        const bool is_decided = sampler.symbols().range(condition.form).always_true() ||
                                sampler.symbols().range(condition.form).always_false();
        turns_ |= !is_decided && (plan.symbols.depends(condition.form) & on_loops) != 0;
        if (!is_decided) comparisons_.add_truth(condition.form);
      }
    }
    for (const PlannedLoop& loop : plan.loops) {
      comparisons_.add_amount(loop.distance);
      bounds_vary_ |= (plan.symbols.depends(loop.distance) & on_block) != 0;
      turns_ |= (plan.symbols.depends(loop.distance) & on_loops) != 0;
    }
    thorough = bounds_vary_ || (comparisons_.depends != 0 && !all_loop_guards([](int) { return false; }));
    const std::array sides{plan.workload.grid.x, plan.workload.grid.y, plan.workload.grid.z};
    for (int axis = 0; axis < sampling::space_axes; ++axis) {
      if ((comparisons_.depends & on_block_axis(axis)) != 0) space.count[axis] = sides[axis];
    }
    if (space.points() > 1) {
      for_each_instruction(plan, [&](const Action& action, int loop) {
        Instructions& counts = instructions_[{action.guard, loop}];
        counts.all += action.operation.count * action.lanes;
        counts.accesses += action.reference < 0 ? 0 : action.operation.count;
      });
    }
  }

  sampling::Reading read(const sampling::Index& index) {
    const Point point{index};
    sampling::Reading reading = comparisons_.read(point, on_loops);
    // Linear comparisons with the same sides divide the threads alike.
    std::vector<double>& threads = threads_by_sides_[reading.linear ? reading.sides : 0];
    if (threads.empty() || !reading.linear) threads = threads_within_guards(point);
    for (const double within : threads) reading.key = sampling::mixed(reading.key, within == 0 ? 0 : 1);
    iterations_.clear();
    for (const PlannedLoop& loop : plan_.loops) {
      constexpr double unbounded_trips = 1e12;
      const double trips =
          std::ceil(sampler_.range(loop.distance, point, on_loops).high / static_cast<double>(loop.step));
      iterations_.push_back((loop.parent < 0 ? 1 : iterations_[loop.parent]) * std::clamp(trips, 0.0, unbounded_trips));
    }
    reading.work = 1;
    for (const auto& [place, counts] : instructions_) {
      const auto [guard, loop] = place;
      reading.work += counts.all * threads[guard + 1] * (loop < 0 ? 1 : iterations_[loop]);
    }
    // The work of irregular loops is read only roughly, and hides what kind it is.
    reading.unsure |= thorough && reading.work > 1 && (!reading.linear || (turns_ && bounds_vary_));
    reading.telling &= !reading.unsure;
    return reading;
  }

  /// Returns whether `is_entered` holds for each guard of a loop that depends on the block.
  template <class Predicate>
  [[nodiscard]] bool all_loop_guards(const Predicate& is_entered) const {
    for (int guard = 0; guard < std::ssize(plan_.guards); ++guard) {
      if ((plan_.guards[guard].depends & on_block) != 0 && !is_entered(guard) && guards_a_loop(plan_, guard))
        return false;
    }
    return true;
  }

  [[nodiscard]] bool may_enter(int guard) const { return entered_[guard]; }

  [[nodiscard]] sampling::Weighted work_of(BlockState& block) const {
    sampling::Weighted work{1, 1};
    for (const auto& [place, counts] : instructions_) {
      const Activity& activity = block.activity(place.first, place.second);
      const double issues = block.iterations(place.second) * activity.share * std::popcount(activity.warps);
      work.size += counts.all * issues * (1 + activity.lanes / warp_size);
      work.accesses += counts.accesses * issues * activity.lanes;
    }
    return work;
  }

  sampling::Box space;
  bool thorough = false;  ///< If set, the block decides whether a loop runs, or how long.

 private:
  struct Instructions {
    double all = 0;
    double accesses = 0;
  };

  /// Returns the warps plus the threads, in warps, that may run: outside all guards, and then within each.
  std::vector<double> threads_within_guards(const Point& point) {
    std::vector<ThreadMask> passing{all_threads(sampler_)};
    for (const Guard& guard : plan_.guards) {
      ThreadMask threads = passing[guard.parent + 1];
      for (const Condition& condition : guard.conditions) {
        if ((plan_.symbols.depends(condition.form) & on_loops) == 0) {
          narrow(threads, sampler_, condition, point);
        } else if (threads != ThreadMask{} && who_passes(sampler_, condition, point, on_loops) == Passing::nobody) {
          threads = {};
        }
      }
      if (threads != ThreadMask{}) entered_[passing.size() - 1] = true;
      passing.push_back(threads);
    }
    std::vector<double> sizes(passing.size());
    std::transform(passing.begin(), passing.end(), sizes.begin(), [](const ThreadMask& threads) {
      return std::popcount(warps_of(threads)) + static_cast<double>(count_of(threads)) / warp_size;
    });
    return sizes;
  }

  const Plan& plan_;
  Sampler& sampler_;
  Comparisons comparisons_;
  bool turns_ = false;                                        ///< If set, some condition or loop depends on a counter.
  bool bounds_vary_ = false;                                  ///< If set, the trips of some loop depend on the block.
  std::map<std::pair<int, int>, Instructions> instructions_;  ///< The key is a guard and a loop.
  std::vector<bool> entered_;                                 ///< Each guard has one.
  std::map<std::uint64_t, std::vector<double>> threads_by_sides_;
  std::vector<double> iterations_;
};

}  // namespace

std::vector<BlockKind> block_kinds(const Plan& plan, Sampler& sampler, Surveyor& surveyor) {
  Grid grid(plan, sampler);
  const auto all_blocks = static_cast<double>(plan.workload.grid.count());
  if (grid.space.points() == 1) return {{{plan, sampler, surveyor, {}}, all_blocks, 0.5}};
  const bool thorough = grid.thorough;
  const auto read = [&](const sampling::Index& index) { return grid.read(index); };
  const sampling::Census census = grid.space.points() <= usual_blocks
                                      ? sampling::blind_census(grid.space)
                                      : surveyor.census(grid.space, read, thorough, sampler);

  std::map<sampling::Index, BlockState> blocks;
  const auto size_of = [&](const sampling::Index& index) {
    return grid.work_of(blocks.try_emplace(index, plan, sampler, surveyor, Point{index}).first->second).size;
  };
  const auto picks_enter_all = [&] {
    return grid.all_loop_guards([&](int guard) {
      const auto enters = [&](auto& block) { return block.second.activity(guard, plan.guards[guard].loop).warps != 0; };
      return (census.complete && !grid.may_enter(guard)) || std::any_of(blocks.begin(), blocks.end(), enters);
    });
  };
  sampling::Sample sample(census, usual_blocks);
  surveyor.refine(sample, census, size_of, thorough);
  surveyor.missed |= !sample.covers_all() && !picks_enter_all();

  const std::vector<sampling::Pick> picks = sample.picks();
  std::vector<sampling::Weighted> items;
  for (const sampling::Pick& pick : picks)
    items.push_back({pick.points, pick.size, pick.scale * grid.work_of(blocks.at(pick.index)).accesses});
  const std::vector<sampling::Cluster> clusters =
      sampling::faithful_clusters(items, sampling::usual_classes, all_blocks < few_blocks ? 0 : negligible_error);
  std::vector<BlockKind> kinds;
  for (const sampling::Cluster& cluster : clusters) {
    const sampling::Pick& typical = picks[cluster.typical];
    double position = 0;
    for (const std::size_t member : cluster.members)
      position += picks[member].position * picks[member].points / cluster.weight;
    // A kind is stretched to its blocks' mean size, unless that takes its accesses further from their mean.
    const double own_size = typical.size / typical.scale, basic_block = cluster.mean_size / typical.size;
    const auto access_error = [&](double factor) {
      return std::abs(factor * items[cluster.typical].accesses - cluster.mean_accesses);
    };
    const bool misleads = access_error(basic_block) > access_error(1) + tolerated_access_error * cluster.mean_accesses;
    const double scale = typical.scale * (misleads ? 1 : basic_block);
    const bool is_off = std::abs(scale - 1) * own_size * cluster.weight > negligible_error * sample.total();
    kinds.push_back(
        {blocks.at(typical.index), cluster.weight * all_blocks / grid.space.points(), position, is_off ? scale : 1});
  }
  return kinds;
}

}  // namespace roofcast::description
