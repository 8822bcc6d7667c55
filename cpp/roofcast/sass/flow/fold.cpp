#include "roofcast/sass/flow/fold.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "roofcast/sampling/clusters.hpp"
#include "roofcast/sass/run/motion.hpp"

namespace roofcast::sass {
namespace {

constexpr std::size_t max_paths = 12;
constexpr std::size_t max_placements = 12;
constexpr std::size_t max_unrolled_iterations = 16;
constexpr std::size_t max_unrolled_accesses = 96;

/// A path gathers the iterations in which the warps went the same way.
struct Path {
  std::vector<const Iteration*> members;
  double weight = 0;  ///< The members weigh this much.
  double size = 0;    ///< This and `accesses` are their means.
  double accesses = 0;
  double trips = 0;  ///< These include the trips of the rarer paths that it stands for.
};

std::vector<Path> paths_of(const std::vector<Iteration>& iterations, const Trace& trace, const Patterns& patterns) {
  std::vector<Path> paths;
  std::unordered_map<u64, std::size_t> by_shape;
  for (const Iteration& iteration : iterations) {
    if (iteration.weight == 0) continue;
    const auto [place, added] = by_shape.try_emplace(iteration.shape, paths.size());
    Path& path = added ? paths.emplace_back() : paths[place->second];
    path.members.push_back(&iteration);
    path.trips = path.weight += iteration.weight;
    path.size += (iteration.size - path.size) * iteration.weight / path.weight;
    path.accesses +=
        (trace.access_count(patterns, iteration.begin, iteration.end) - path.accesses) * iteration.weight / path.weight;
  }
  if (paths.size() <= max_paths) return paths;
  std::vector<sampling::Weighted> items;
  for (Path& path : paths) items.push_back({std::exchange(path.trips, 0), path.size, path.accesses});
  for (const sampling::Cluster& cluster : sampling::faithful_clusters(items, max_paths, 0))
    paths[cluster.typical].trips = cluster.weight;
  std::erase_if(paths, [](const Path& path) { return path.trips == 0; });
  return paths;
}

class Folder {
 public:
  Folder(Trace& trace, const std::vector<Iteration>& iterations, World& world, int axis)
      : trace_(trace),
        iterations_(iterations),
        world_(world),
        axis_(axis),
        start_(iterations[0].begin),
        motions_(trace.accesses.size() - start_.access) {}

  void run() {
    const bool regular = fit_motions();
    const bool all_run =
        std::all_of(iterations_.begin(), iterations_.end(), [](const Iteration& each) { return each.weight == 1; });
    if (all_run && !regular && iterations_.size() <= max_unrolled_iterations &&
        motions_.size() <= max_unrolled_accesses)
      return;
    // Each path takes a run of consecutive iterations, which keeps the locality between neighbours.
    double first_index = 0;
    for (const Path& path : paths_of(iterations_, trace_, world_.patterns)) {
      add_path(path, std::llround(first_index));
      first_index += path.trips;
    }
    trace_.events.resize(start_.event);
    trace_.accesses.resize(start_.access);
    trace_.events.insert(trace_.events.end(), folded_.events.begin(), folded_.events.end());
    std::move(folded_.accesses.begin(), folded_.accesses.end(), std::back_inserter(trace_.accesses));
  }

 private:
  /// Follows the nth execution of each instruction through the iterations. Tells whether all move as a whole.
  bool fit_motions() {
    struct Entry {
      std::array<i32, 3> key;  ///< It holds the form, the buffer and the number of the execution.
      const Iteration* iteration;
      std::size_t access;
    };
    std::vector<Entry> entries;
    entries.reserve(motions_.size());
    std::vector<i32> executions(world_.kernel.forms.size());
    for (const Iteration& iteration : iterations_) {
      for (std::size_t i = iteration.begin.access; i < iteration.end.access; ++i)
        executions[trace_.accesses[i].form] = 0;
      for (std::size_t i = iteration.begin.access; i < iteration.end.access; ++i) {
        const TracedAccess& access = trace_.accesses[i];
        const i32 execution = executions[access.form]++;
        if (access.active()) entries.push_back({{access.form, access.buffer, execution}, &iteration, i});
      }
    }
    std::sort(entries.begin(), entries.end(),
              [](const Entry& a, const Entry& b) { return std::tie(a.key, a.access) < std::tie(b.key, b.access); });
    bool regular = true;
    std::vector<Sighting> sightings;
    for (auto begin = entries.begin(), end = begin; begin != entries.end(); begin = end) {
      sightings.clear();
      for (; end != entries.end() && end->key == begin->key; ++end) {
        const TracedAccess& access = trace_.accesses[end->access];
        const bool misleading = end->iteration->ragged || (access.taint & taint::stale) != 0;
        if (!misleading || sightings.size() < 2) sightings.push_back({end->iteration->index, &access});
        regular &= access.first.pattern == sightings[0].access->first.pattern;
      }
      const Motion motion = fit_motion(sightings, world_, axis_);
      regular &= motion.exact;
      for (auto entry = begin; entry != end; ++entry) motions_[entry->access - start_.access] = motion;
    }
    world_.effort += 300 * std::ssize(entries);
    return regular;
  }

  void add_path(const Path& path, i64 first_index) {
    const Iteration& model = *path.members[0];
    const bool repeats = std::abs(path.trips - 1) > 1e-9;
    if (repeats) folded_.events.push_back({Event::Kind::loop_start, false, 0, 0, 0, path.trips});
    for (std::size_t i = 0; i < model.end.event - model.begin.event; ++i) {
      Event& event = folded_.events.emplace_back(trace_.events[model.begin.event + i]);
      const auto of = [&](const Iteration& member) -> const Event& { return trace_.events[member.begin.event + i]; };
      average(path, event, &Event::amount, of);
    }
    if (repeats) folded_.events.push_back({Event::Kind::loop_end});
    for (std::size_t i = 0; i < model.end.access - model.begin.access; ++i) {
      TracedAccess& access = folded_.accesses.emplace_back(trace_.accesses[model.begin.access + i]);
      const auto of = [&](const Iteration& member) -> const TracedAccess& {
        return trace_.accesses[member.begin.access + i];
      };
      const Motion& motion = motions_[model.begin.access + i - start_.access];
      average(path, access, &TracedAccess::threads, of);
      for (const Iteration* member : path.members) access.taint |= of(*member).taint;
      access.taint &= ~taint::stale;
      if (!repeats) continue;
      if (access.active()) choose_samples(path, i, motion, access);
      access.strides_bytes.push_back(motion.stride_bytes);
      access.wanders |= motion.whole && (access.taint & world_.memory.random_sources()) == 0;
      if (motion.jumbled) access.scatter = extent_of(access, world_.patterns);
      if (motion.scatter.bytes() > 0) access.scatter = motion.scatter;
      const i64 moved = (first_index - model.index) * motion.stride_bytes;
      access.first.base_bytes += moved;
      access.scatter = {access.scatter.begin + moved, access.scatter.end + moved};
    }
  }

  /// Sums the executions of one event or access over a path's members, and takes the mean of one of its fields.
  template <class Item, class Find>
  static void average(const Path& path, Item& item, float Item::* field, const Find& of) {
    double times = 0, sum = 0;
    for (const Iteration* member : path.members) {
      times += member->weight * of(*member).times;
      sum += member->weight * of(*member).times * (of(*member).*field);
    }
    item.*field = static_cast<float>(sum / times);
    item.times = times * path.trips / path.weight;
  }

  /// Draws placements evenly through the members' weights, unless `first` and the stride say it all.
  void choose_samples(const Path& path, std::size_t index, const Motion& motion, TracedAccess& access) const {
    const auto of = [&](const Iteration* member) -> const TracedAccess& {
      return trace_.accesses[member->begin.access + index];
    };
    const auto differs = [&](const Placement& other) {
      const bool realigned =
          !motion.exact && access.cached() && (other.base_bytes - access.first.base_bytes) % line_bytes != 0;
      return other.pattern != access.first.pattern || realigned;
    };
    if (std::none_of(path.members.begin(), path.members.end(),
                     [&](const Iteration* member) { return differs(of(member).first); }))
      return;
    const bool all_run = path.weight == static_cast<double>(path.members.size());
    const std::size_t count =
        all_run ? std::min(path.members.size() * (1 + access.samples.size()), max_placements) : max_placements;
    std::vector<Placement> samples;
    auto member = path.members.begin();
    double passed = (*member)->weight;
    for (std::size_t i = 1; i < count; ++i) {
      const double point = path.weight * (static_cast<double>(i) + 0.5) / static_cast<double>(count);
      while (passed < point && member + 1 != path.members.end()) passed += (*++member)->weight;
      const TracedAccess& drawn = of(*member);
      const std::size_t inner = i % (1 + drawn.samples.size());
      samples.push_back(inner == 0 ? drawn.first : drawn.samples[inner - 1]);
    }
    if (std::any_of(samples.begin(), samples.end(), differs)) access.samples = std::move(samples);
  }

  Trace& trace_;
  const std::vector<Iteration>& iterations_;
  World& world_;
  int axis_;
  Trace::Position start_;
  std::vector<Motion> motions_;  ///< Each access has one, counting from the first of the loop.
  Trace folded_;
};

}  // namespace

void fold(Trace& trace, const std::vector<Iteration>& iterations, World& world, int axis) {
  if (iterations.size() > 1) Folder(trace, iterations, world, axis).run();
}

}  // namespace roofcast::sass
