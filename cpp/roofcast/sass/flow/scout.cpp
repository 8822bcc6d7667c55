#include "roofcast/sass/flow/scout.hpp"

#include <algorithm>
#include <cmath>

#include "roofcast/sampling/sample.hpp"
#include "roofcast/sass/decode/guarded_code.hpp"

namespace roofcast::sass {
namespace {

constexpr Effort sorting_effort = 100;               // It takes this to sort a point into its stratum.
constexpr Effort closer_effort = 4 * millisecond;    // A first thorough census gets this times the suspect's factor.
constexpr double drawing_effort = 30 * millisecond;  // More draws get this where no point stands out.
constexpr Effort pass_effort = 3 * microsecond;
constexpr double lanes_of_overhead = 128;  // So many cost as much as executing an effect at all.

constexpr int notable_instructions = 6;   // A branch that hides so much straight code is weighed.
constexpr double slight_change = 0.03;    // It is a share of a point's work.
constexpr double estimated_change = 0.5;  // This share is assumed where loops were only estimated.
constexpr int max_weighings = 24;
// A branch must hide so many times a point's work to be worth a thorough census, and then a warning.
constexpr double suspect_factor = 1.3;
constexpr double alarming_factor = 10;

void add_extremes(const Guide& guide, const Mask& mask, Mask& witnesses) {
  const auto gap = [&](int thread) { return static_cast<i32>(guide.left[thread] - guide.right[thread]); };
  int least = mask.first(), most = mask.last();
  mask.for_each([&](int thread) {
    least = gap(thread) < gap(least) ? thread : least;
    most = gap(thread) > gap(most) ? thread : most;
  });
  witnesses.add(least);
  witnesses.add(most);
}

bool is_notable(const GuardedCode& code) { return code.has_loop || code.instructions >= notable_instructions; }

double mean_work(const sampling::Census& census) {
  double work = 0;
  for (const sampling::Stratum& stratum : census.strata) work += stratum.points * stratum.work;
  return work / census.space.points();
}

bool has_outlier(const sampling::Census& census) {
  const double mean = mean_work(census);
  return std::any_of(census.strata.begin(), census.strata.end(),
                     [&](const sampling::Stratum& each) { return each.work > alarming_factor * mean; });
}

}  // namespace

void Guidance::follow(const Machine& machine, Taint along, const Mask& among, i64 since_basic_block_run) {
  const auto is_current = [&](const Guide& guide) {
    return guide.basic_block_run > since_basic_block_run && (guide.taint & along) != 0;
  };
  // Within a loop, values carry the comparisons that they come from, which tells those of its exits from the others.
  Taint decisions = (along & taint::any_block) != 0 ? taint::any_comparison : 0;
  for (const auto& [id, guide] : machine.tracer->guides)
    decisions |= guide.decides && is_current(guide) ? guide.taint : 0;
  for (const auto& [id, guide] : machine.tracer->guides) {
    const int comparison = id - static_cast<int>(machine.world.kernel.instructions.size());
    if (!is_current(guide) || (guide.taint & machine.world.memory.random_sources()) != 0 ||
        (!guide.decides && (decisions & taint::comparison(comparison)) == 0)) {
      continue;
    }
    taint |= guide.taint;
    const Mask mask = guide.mask.within(among);
    if (!ids.insert(id).second || !mask.any()) continue;
    if (!guide.decides && (guide.taint & taint::thread) != 0) {
      add_extremes(guide, mask, witnesses);
    } else if (!mask.within(witnesses).any()) {
      witnesses.add(mask.first());
    }
  }
}

Scout::Scout(World& world, const Guidance& guidance, const Mask& all_threads, Pass pass, bool whole_blocks)
    : world_(world),
      guidance_(guidance),
      all_threads_(all_threads),
      pass_(std::move(pass)),
      whole_blocks_(whole_blocks) {
  seat_threads(whole_blocks || !guidance.witnesses.any() ? all_threads : guidance.witnesses);
}

void Scout::seat_threads(const Mask& threads) {
  threads_.clear();
  threads.for_each([&](int thread) { threads_.push_back(thread); });
  tally_.set_threads(threads_);
}

Tally::Blind Scout::blind() const {
  return {world_.memory.random_sources(), std::ssize(threads_) < all_threads_.count(),
          !whole_blocks_ && (guidance_.taint & taint::exchanged) != 0};
}

void Scout::read(std::span<const sampling::Index> points, std::span<sampling::Reading> readings) {
  const std::size_t per_pass = whole_blocks_ ? 1 : max_block_threads / threads_.size();
  std::vector<Seat> seats;
  for (std::size_t first = 0; first < points.size(); first += per_pass) {
    const std::size_t count = std::min(per_pass, points.size() - first);
    const Effort before = world_.effort;
    seats.clear();
    for (const sampling::Index& point : points.subspan(first, count)) {
      for (const int thread : threads_) seats.push_back({thread, point});
    }
    pass_(tally_, seats);
    may_miss_ |= tally_.read(blind(), readings.subspan(first, count));
    world_.effort += pass_effort;
    const double lanes = static_cast<double>(seats.size()) + (whole_blocks_ ? 0 : lanes_of_overhead);
    point_effort_ = static_cast<double>((world_.effort - before) * std::ssize(threads_)) / lanes + sorting_effort;
    world_.effort += sorting_effort * static_cast<Effort>(count);
  }
}

double Scout::affordable() const { return static_cast<double>(tally_.effort_limit - world_.effort) / point_effort_; }

sampling::Census Scout::take(const sampling::Box& space, Effort effort, std::size_t max_strata) {
  may_miss_ = tally_.estimated = false;
  tally_.dividing.clear();
  tally_.effort_limit = world_.effort + effort;
  sampling::Census census = sampling::take_census(space, *this, max_strata);
  complete_ = census.complete;
  if (!met_all(guidance_.ids)) {
    may_miss_ = tally_.estimated = true;
    for (sampling::Stratum& stratum : census.strata) {
      stratum.telling = false;
      stratum.unsure = true;
    }
  }
  look_at_branches();
  weigh_conditions(census);
  return census;
}

void Scout::look_at_branches() {
  const DecodedKernel& kernel = world_.kernel;
  steering_loops_ |= tally_.trips;
  for (const auto& [id, branching] : tally_.met) {
    if (id >= std::ssize(kernel.instructions) || kernel.instructions[id].exit == Exit::onward) continue;
    const bool rarer = branching.threads[1] < branching.threads[0];
    const bool non_affine = taint::is_non_affine_along(branching.taint, taint::any_block);
    // The witnesses were chosen for what varies between points, and may fail a test of the thread alone.
    const bool for_others =
        branching.threads[rarer] == 0 && blind().other_threads && (branching.taint & taint::thread) != 0;
    if (!non_affine && !for_others) continue;
    const GuardedCode code = guarded_code(kernel, kernel.basic_block_of(id), rarer);
    const bool waits = (branching.taint & world_.published_sources) != 0;
    steering_loops_ |= non_affine && code.has_loop && !waits ? branching.taint : 0;
    may_miss_ |= for_others && is_notable(code);
  }
}

sampling::Census Scout::survey(const sampling::Box& space, Effort effort, std::size_t max_strata) {
  sampling::Census census = take(space, effort, max_strata);
  if (saw_all() || met_stale()) return census;

  const Effort before = world_.effort;
  const auto take_within = [&](double wanted) {
    const auto granted = static_cast<Effort>(std::min(wanted, world_.share_of_reserve()));
    if (granted < 2 * effort) return;
    census = take(space, effort = granted, max_strata);
  };
  if (left_data_unread() || has_suspect()) {
    tally_.thorough = true;
    if ((guidance_.taint & taint::thread) != 0) seat_threads(all_threads_);
    effort = 0;
    take_within(closer_effort * std::clamp(suspect_.factor, 1.0, alarming_factor));
    // The rare outcome is still unknown, or only a longer run of loops can show who has it.
    const bool alarmed = suspect_.factor >= alarming_factor && (!suspect_.seen || may_miss_);
    if (!saw_all() && (left_data_unread() || alarmed)) take_within(INFINITY);
  }
  // Draws of a few threads are cheap, so they are held to less than the sample that follows.
  const double wanted_deviation = sampling::wanted_deviation / (tally_.thorough && !has_outlier(census) ? 1 : 3);
  if (const double listing = 2 * space.points() * point_effort_; !complete_ && listing <= closer_effort)
    take_within(listing);
  if (const double shortfall = std::pow(census.deviation() / wanted_deviation, 2); shortfall > 1) {
    const double wanted = 2 * shortfall * std::max(static_cast<double>(effort), sampling::least_draws * point_effort_);
    take_within(has_outlier(census) ? wanted : std::min(wanted, drawing_effort));
  }
  world_.charge_reserve(before);
  // Draws that tell so little are worse than an even sample of the whole space.
  const bool useless = census.deviation() > 2 * sampling::doubtful_deviation && !has_outlier(census) && !has_suspect();
  return useless ? sampling::blind_census(space) : census;
}

double Scout::search_effort() const {
  return suspect_.factor < alarming_factor ? closer_effort * suspect_.factor : INFINITY;
}

bool Scout::left_data_unread() const {
  return !saw_all() && (steering_loops_ & tally_.indexed_sources & world_.memory.given_sources()) != 0 &&
         taint::is_non_affine_along(steering_loops_, taint::any_block);
}

bool Scout::met_all(const std::set<int>& ids) const {
  return std::all_of(ids.begin(), ids.end(), [&](int id) { return tally_.met.contains(id); });
}

bool Scout::met_stale() const {
  return std::any_of(tally_.met.begin(), tally_.met.end(),
                     [](const auto& each) { return (each.second.taint & taint::stale) != 0; });
}

const Instruction* Scout::unreached() const {
  if (suspect_.factor < alarming_factor || suspect_.seen) return nullptr;
  const DecodedKernel& kernel = world_.kernel;
  const auto [id, holds] = suspect_.outcome;
  if (id >= std::ssize(kernel.instructions))
    return &kernel.instructions[kernel.comparisons[id - kernel.instructions.size()]];
  return world_.branchings[kernel.basic_block_of(id)].threads[holds] == 0 ? &kernel.instructions[id] : nullptr;
}

bool Scout::is_worth_weighing(int id, const Branching& branching, bool holds) const {
  const Taint from = branching.taint;
  if ((from & world_.memory.random_sources()) != 0) return false;
  const bool unsure =
      Tally::is_unsure(from, blind()) || tally_.dividing.contains(id) || (may_miss_ && (from & taint::any_loop) != 0);
  if (!unsure && (branching.threads[holds] > 0 || saw_all())) return false;
  const DecodedKernel& kernel = world_.kernel;
  if (id < std::ssize(kernel.instructions)) {
    if (kernel.instructions[id].exit == Exit::onward) return false;
    return is_notable(guarded_code(kernel, kernel.basic_block_of(id), holds));
  }
  // A comparison can choose a loop's bound with no branch.
  return taint::is_non_affine_along(steering_loops_, taint::any_block) &&
         (steering_loops_ & world_.memory.random_sources()) == 0 &&
         !tally_.loop_ends.contains(id - static_cast<int>(kernel.instructions.size()));
}

Scout::Suspect Scout::unweighable_suspect() const {
  const DecodedKernel& kernel = world_.kernel;
  for (const int id : guidance_.ids) {
    if (id >= std::ssize(kernel.instructions) || tally_.met.contains(id) ||
        kernel.instructions[id].exit == Exit::onward)
      continue;
    const Branching& real = world_.branchings[kernel.basic_block_of(id)];
    for (const bool holds : {false, true}) {
      if (real.is_rare(holds) && guarded_code(kernel, kernel.basic_block_of(id), holds).has_loop)
        return {alarming_factor, {id, holds}};
    }
  }
  return {};
}

// Forces the outcomes that the census is unsure of, to weigh what they lead to. A rare one that leads to much is the
// suspect. If none leads to much, the strata are not so unsure after all.
void Scout::weigh_conditions(sampling::Census& census) {
  suspect_ = unweighable_suspect();
  std::vector<sampling::Index> points;
  double unsure_work = 0;
  for (const sampling::Stratum& stratum : census.strata) {
    points.push_back(stratum.cells.front().box.at(0.5));
    unsure_work +=
        stratum.unsure ? stratum.points / census.space.points() * std::max(stratum.work, mean_work(census)) : 0;
  }
  const double typical_work = 1 + mean_work(census);
  const bool matters = !saw_all() || unsure_work > slight_change * typical_work;
  std::vector<Suspect> candidates;
  for (const auto& [id, branching] : tally_.met) {
    for (const bool holds : {false, true}) {
      if (matters && is_worth_weighing(id, branching, holds))
        candidates.push_back({1,
                              {id, holds},
                              branching.threads[holds] > 0,
                              branching.is_rare(holds) || (branching.taint & taint::stale) != 0});
    }
  }
  std::stable_sort(candidates.begin(), candidates.end(), [](const Suspect& a, const Suspect& b) {
    return std::pair{a.seen, !a.rare} < std::pair{b.seen, !b.rare};
  });
  double change = tally_.estimated || candidates.size() > max_weighings ? estimated_change : 0;
  candidates.resize(std::min<std::size_t>(candidates.size(), max_weighings));

  const bool thorough = std::exchange(tally_.thorough, false), may_miss = may_miss_;
  const auto weigh = [&](Tally::Forced outcome) {
    std::vector<sampling::Reading> readings(points.size());
    tally_.forced = outcome;
    read(points, readings);
    return readings;
  };
  const std::vector<sampling::Reading> plain = candidates.empty() ? std::vector<sampling::Reading>{} : weigh({});
  for (Suspect& each : candidates) {
    // Of a stale condition the scout sees one state alone, which may be the rare one.
    const bool either_way = (tally_.met[each.outcome.id].taint & taint::stale) != 0;
    const std::vector<sampling::Reading> forced = weigh(each.outcome);
    for (std::size_t i = 0; i < points.size(); ++i) {
      const double more = (forced[i].work - plain[i].work) / typical_work;
      each.factor = std::max({each.factor, 1 + more, either_way ? plain[i].work / std::max(forced[i].work, 1.0) : 0});
      change = std::max(change, std::abs(more));
    }
    may_miss_ = may_miss;
    if (each.rare && !saw_all() && each.factor >= std::max(suspect_factor, suspect_.factor)) suspect_ = each;
  }
  tally_.forced = {};
  tally_.thorough = thorough;
  census.unsure_spread = std::min(change, 1.0) / 2;
  for (sampling::Stratum& stratum : census.strata) stratum.unsure &= change > slight_change || !stratum.same_key;
}

IterationRun scout_iterations(Iterations& loop, Tally& tally, std::span<const Seat> seats, const Mask& present) {
  Machine& machine = loop.world.scouting_machine();
  const SlotSet& needed =
      loop.world.kernel.basic_blocks[loop.body.function.nodes[loop.body.code.begin].basic_block].steering;
  machine.start_scouting(tally, seats, loop.machine, needed);
  loop.progression.project(machine, seats, needed, loop.next);
  return run_iteration(machine, loop.body.function, loop.body.index, present);
}

}  // namespace roofcast::sass
