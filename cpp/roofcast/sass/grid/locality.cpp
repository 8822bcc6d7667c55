#include "roofcast/sass/grid/locality.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <unordered_map>

namespace roofcast::sass {
namespace {

// These two limit the addresses that are looked at in the block, and in all the distant ones.
constexpr i64 max_own_lanes = 1 << 16;
constexpr i64 max_distant_lanes = 1 << 15;
constexpr double least_launch_distance = 0.1;  // Nearer blocks may share data just for being neighbours.
constexpr int distance_octaves = 18;

/// Counts what became of the sectors that one instruction asked for.
struct Revisits {
  double sectors = 0;
  std::array<double, distance_octaves> again{};  ///< The index is the bit width of the lines touched in between.
  double popular = 0;                            ///< These are new to the block, but a distant one touched them.
  double again_by_chance = 0;
  double popular_by_chance = 0;
  double new_sectors = 0;
  double in_known_line = 0;  ///< These are among the new sectors.
  double in_known_line_by_chance = 0;
};

struct LineHistory {
  unsigned own_sectors = 0;  ///< This and the next are masks.
  unsigned distant_sectors = 0;
  // The rest describe the last request that touched it.
  unsigned request_sectors = 0;
  int octave = 0;
  i64 execution = -1;
  i64 clock = 0;
  i64 basic_block_run = -1;
  int warp = -1;
};

/// A table is a buffer that has scattered accesses.
struct Table {
  Extent span{std::numeric_limits<i64>::max(), 0};
  double own_sectors = 0;
  double own_lines = 0;
  double distant_sectors = 0;
  std::unordered_map<i64, LineHistory> lines;

  [[nodiscard]] double chance_among(double bytes) const {
    return std::min(1.0, bytes / static_cast<double>(span.bytes()));
  }
};

unsigned sector_bit(i64 address) { return 1U << ((address & (line_bytes - 1)) / sector_bytes); }

class LocalityMeter {
 public:
  LocalityMeter(const World& world, std::map<int, Table> tables) : world_(world), tables_(std::move(tables)) {}

  /// Selects the first of a block's executions on the tables, up to a number of addresses. The tables' spans grow by
  /// them.
  std::vector<Execution> select(const Probe& probe, i64 lanes) {
    std::vector<Execution> selected;
    for (const Execution& execution : probe.trace.executions) {
      const auto table = tables_.find(execution.buffer);
      if (table == tables_.end()) continue;
      const Patterns::Entry& pattern = world_.patterns[execution.placement.pattern];
      Extent& span = table->second.span;
      span = {std::min(span.begin, execution.placement.base_bytes + pattern.lowest),
              std::max(span.end, execution.placement.base_bytes + pattern.highest + sector_bytes)};
      if (lanes > 0) selected.push_back(execution);
      lanes -= pattern.threads;
    }
    return selected;
  }

  void add_distant(const Execution& execution) {
    for_each_address(execution, [&](Table& table, LineHistory& line, unsigned sector, int /*warp*/) {
      distant_lines_ += line.distant_sectors == 0 ? 1 : 0;
      table.distant_sectors += (line.distant_sectors & sector) == 0 ? 1 : 0;
      line.distant_sectors |= sector;
    });
  }

  void add_own(const Execution& execution, double weight, Revisits& tally) {
    ++executions_;
    for_each_address(execution, [&](Table& table, LineHistory& line, unsigned sector, int warp) {
      if (line.execution != executions_ || line.warp != warp) start_request(line, execution.basic_block_run, warp);
      if ((line.request_sectors & sector) != 0) return;
      line.request_sectors |= sector;
      tally.sectors += weight;
      tally.again_by_chance += weight * table.chance_among(table.own_sectors * sector_bytes);
      if ((line.own_sectors & sector) != 0) {
        tally.again[line.octave] += weight;
        return;
      }
      tally.popular += (line.distant_sectors & sector) != 0 ? weight : 0;
      tally.popular_by_chance += weight * table.chance_among(table.distant_sectors * sector_bytes);
      tally.new_sectors += weight;
      tally.in_known_line += line.own_sectors != 0 ? weight : 0;
      tally.in_known_line_by_chance += weight * table.chance_among(table.own_lines * line_bytes);
      table.own_lines += line.own_sectors == 0 ? 1 : 0;
      line.own_sectors |= sector;
      ++table.own_sectors;
    });
  }

  [[nodiscard]] double distant_bytes() const { return distant_lines_ * line_bytes; }

 private:
  template <class Visit>
  void for_each_address(const Execution& execution, const Visit& visit) {
    Table& table = tables_.at(execution.buffer);
    const Pattern& offsets = world_.patterns[execution.placement.pattern].offsets;
    for (int thread = 0; thread < std::ssize(offsets); ++thread) {
      if (offsets[thread] == inactive_lane) continue;
      const i64 address = execution.placement.base_bytes + offsets[thread];
      visit(table, table.lines[address & -i64{line_bytes}], sector_bit(address), thread / warp_size);
    }
  }

  /// A warp issues the accesses of one basic block in one go, so the other warps put nothing between them.
  void start_request(LineHistory& line, i64 basic_block_run, int warp) {
    const bool at_once = line.basic_block_run == basic_block_run && line.warp == warp;
    const auto between = static_cast<u64>(at_once ? 0 : std::min(clock_ - line.clock, own_lines_));
    own_lines_ += line.own_sectors == 0 ? 1 : 0;
    line.octave = std::min<int>(std::bit_width(between), distance_octaves - 1);
    line.request_sectors = 0;
    line.execution = executions_;
    line.clock = clock_++;
    line.basic_block_run = basic_block_run;
    line.warp = warp;
  }

  const World& world_;
  std::map<int, Table> tables_;
  i64 executions_ = 0;
  i64 clock_ = 0;  ///< Counts the lines of all requests so far.
  i64 own_lines_ = 0;
  double distant_lines_ = 0;
};

/// Returns the share of trials whose success chance does not explain.
double beyond_chance(double successes, double by_chance, double trials) {
  return successes > by_chance ? (successes - by_chance) / (trials - by_chance) : 0;
}

Locality locality_of(const Revisits& tally, double distant_bytes) {
  Locality locality;
  const double again = tally.sectors - tally.new_sectors;
  const double share = beyond_chance(again, tally.again_by_chance, tally.sectors);
  for (int octave = 0; octave < distance_octaves && share > 0; ++octave) {
    const double lines = octave == 0 ? 0 : 0.75 * std::exp2(octave);  // This is the middle of the octave.
    if (tally.again[octave] > 0) locality.in_block.push_back({share * tally.again[octave] / again, lines * line_bytes});
  }
  locality.popular = {beyond_chance(tally.popular, tally.popular_by_chance, tally.new_sectors), distant_bytes};
  locality.lines_per_sector = 1 - beyond_chance(tally.in_known_line, tally.in_known_line_by_chance, tally.new_sectors);
  return locality;
}

}  // namespace

std::vector<Locality> measure_locality(const Probes& probes, const Probe& probe,
                                       const std::vector<GridMotion>& motions) {
  const std::size_t forms = probes.world.kernel.forms.size();
  std::map<int, Table> tables;
  std::vector<double> real(forms), seen(forms), passed(forms);
  for (const TracedAccess& access : probe.trace.accesses) {
    if (!access.active() || !access.cached()) continue;
    real[access.form] += access.times;
    if (access.scatter.bytes() > 0 || motions[access.form].scatter.bytes() > 0) tables[access.buffer];
  }
  if (tables.empty()) return {};
  LocalityMeter meter(probes.world, std::move(tables));

  std::vector<const Probe*> distant;
  for (const auto& [index, other] : probes.all()) {
    if (std::abs(probes.position_of(index) - probes.position_of(probe.index)) > least_launch_distance)
      distant.push_back(&other);
  }
  for (const Probe* other : distant) {
    for (const Execution& execution : meter.select(*other, max_distant_lanes / std::ssize(distant)))
      meter.add_distant(execution);
  }

  // The executions that were not seen are taken to be like the later half of those that were.
  const std::vector<Execution> own = meter.select(probe, max_own_lanes);
  for (const Execution& execution : own) ++seen[execution.form];
  std::vector<Revisits> tallies(forms);
  double weights = 0;
  for (const Execution& execution : own) {
    const i32 form = execution.form;
    const bool late = ++passed[form] > seen[form] / 2;
    const double weight = late ? 1 + std::max(0.0, real[form] - seen[form]) / std::ceil(seen[form] / 2) : 1;
    meter.add_own(execution, weight, tallies[form]);
    weights += weight;
  }
  std::vector<Locality> localities;
  for (const Revisits& tally : tallies)
    localities.push_back(locality_of(tally, meter.distant_bytes() * weights / std::max<double>(1, own.size())));
  return localities;
}

}  // namespace roofcast::sass
