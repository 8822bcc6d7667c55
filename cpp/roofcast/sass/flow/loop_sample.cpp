#include "roofcast/sass/flow/loop_sample.hpp"

#include <algorithm>
#include <cmath>

#include "roofcast/base/format.hpp"
#include "roofcast/sampling/sample.hpp"
#include "roofcast/sass/flow/scout.hpp"

namespace roofcast::sass {
namespace {

constexpr std::size_t max_iteration_strata = 12;
constexpr double reserve_takers = 8;  // Other blocks will want to sample the same loop.
constexpr i64 batches = 8;

Counts ends_of_warps(const Iterations& loop, const Counts& ends) {
  Counts latest(max_warps);
  loop.body.threads().for_each(
      [&](int thread) { latest[thread / warp_size] = std::max(latest[thread / warp_size], ends[thread]); });
  return latest;
}

/// Serves where nothing foreseeable tells iterations apart. Cuts them into parts, also where warps leave, and runs a
/// window of consecutive ones in the middle of each, which keeps the locality between neighbours.
void sample_windows(Iterations& loop, const Counts& ends, i64 last) {
  constexpr u64 common_period = 12;  // A multiple of it meets each phase of 2, 3, 4 and 6 equally often.
  const i64 total = last - loop.next, parts = loop.must_save() ? 1 : 4, finest = loop.must_save() ? 1 : 16;
  const Counts warp_ends = ends_of_warps(loop, ends);
  const auto affordable = static_cast<u64>(loop.allowance() / loop.effort_of(parts));
  const u64 least = loop.axis.depth == 0 ? 2 : 1;
  const auto window = static_cast<i64>(affordable >= common_period ? affordable / common_period * common_period
                                                                   : std::bit_floor(std::max(affordable, least)));
  while (loop.body.threads().any() && loop.next < last) {
    i64 stop = std::min(last, loop.next + ceil_div(total, parts));
    for (const i64 end : warp_ends) stop = end >= loop.next + ceil_div(total, finest) ? std::min(stop, end) : stop;
    const i64 runs = std::min(window, stop - loop.next);
    i64 skipped = loop.skip_to(loop.next + (stop - loop.next - runs) / 2, ends);
    const std::size_t first = loop.done.size();
    for (i64 i = 0; i < runs && loop.body.threads().any(); ++i) loop.run_one();
    const std::size_t end = loop.done.size();
    skipped += loop.skip_to(stop, ends);
    loop.spread(std::min(first, end - 1), end, skipped);
  }
}

/// Runs a sample's picks in their order, and gives each its weight.
void run_picks(Iterations& loop, sampling::Sample& sample, const Counts& ends, i64 last) {
  const std::size_t first = loop.done.size();
  std::map<i64, std::size_t> ran;
  bool left_early = false;
  sample.measure([&](const sampling::Index& index) {
    if (!ran.contains(index[0])) {
      loop.skip_to(index[0], ends);
      const Mask before = loop.body.threads();
      if (before.any()) loop.run_one();
      before.without(loop.body.threads()).for_each([&](int thread) { left_early |= ends[thread] > loop.next + 1; });
      ran[index[0]] = loop.done.size() - 1;
    }
    const Iteration& picked = loop.done[ran[index[0]]];
    return loop.tracer.trace.measure(loop.world.kernel, loop.world.patterns, picked.begin, picked.end);
  });
  loop.skip_to(last, ends);
  for (std::size_t i = first; i < loop.done.size(); ++i) loop.done[i].weight = 0;
  for (const sampling::Pick& pick : sample.picks()) loop.done[ran[pick.index[0]]].weight += pick.points * pick.scale;
  if (left_early) {
    loop.machine.warn(
        formatted("Threads leave the loop {} at iterations that could not be foreseen, so the time may be "
                  "far too high; give the loop a counted end.",
                  loop.place()));
  }
}

/// Returns the deviation that a sample of one iteration would have.
double spread_so_far(const Iterations& loop) {
  double sum = 0, squares = 0;
  for (const Iteration& iteration : loop.done) {
    sum += iteration.size;
    squares += iteration.size * iteration.size;
  }
  return std::sqrt(std::max(0.0, squares * static_cast<double>(loop.done.size()) / (sum * sum) - 1));
}

/// Where threads leave at different times, the witnesses may be gone while others are still there.
void add_witnesses_of_ends(const Iterations& loop, const Counts& ends, i64 last, Guidance& guidance) {
  const Mask& threads = loop.body.threads();
  bool ragged = false;
  threads.for_each([&](int thread) { ragged |= ends[thread] + 1 < last; });
  if (ragged && (guidance.taint & taint::thread) != 0) return guidance.witnesses.add(threads);
  const Counts warp_ends = ends_of_warps(loop, ends);
  u32 warps = threads.warps;  // The longest thread of each warp is taken, or else that of all.
  threads.for_each([&](int thread) {
    const int warp = thread / warp_size;
    if ((warps >> warp & 1) == 0 || ends[thread] != (ragged ? warp_ends[warp] : last)) return;
    guidance.witnesses.add(thread);
    warps = ragged ? warps & ~(1U << warp) : 0;
  });
}

double deviation_of_mean(const std::array<double, batches>& sums) {
  double mean = 0, squares = 0;
  for (const double sum : sums) mean += sum / batches;
  for (const double sum : sums) squares += (sum - mean) * (sum - mean);
  return std::sqrt(squares / (batches - 1) / batches) / mean;
}

}  // namespace

double deviation_so_far(const Iterations& loop) {
  const i64 length = std::ssize(loop.done) / batches;
  if (length == 0) return spread_so_far(loop);
  std::array<double, batches> sums{};
  for (i64 i = 0; i < length * batches; ++i) sums[i / length] += loop.done[loop.done.size() - 1 - i].size;
  return deviation_of_mean(sums);
}

double deviation_since(const Iterations& loop, std::size_t first) {
  const auto ran = std::span(loop.done).subspan(first);
  double trips = 0;
  for (const Iteration& each : ran) trips += each.weight;
  std::array<double, batches> sums{};
  double position = 0;
  for (const Iteration& each : ran) {
    for (i64 i = 0; i < batches; ++i) {
      const double begin = trips * static_cast<double>(i) / batches, end = begin + trips / batches;
      sums[i] += each.size * std::max(0.0, std::min(end, position + each.weight) - std::max(begin, position));
    }
    position += each.weight;
  }
  return deviation_of_mean(sums);
}

bool sample_iterations(Iterations& loop, const Counts& ends, i64 last) {
  World& world = loop.world;
  Guidance guidance;
  guidance.follow(loop.machine, loop.body.axis, loop.body.threads(), loop.first_basic_block_run);
  if (!guidance.any()) {
    sample_windows(loop, ends, last);
    return true;
  }
  add_witnesses_of_ends(loop, ends, last, guidance);
  const auto pass = [&](Tally& tally, std::span<const Seat> seats) {
    Mask present;
    for (int lane = 0; lane < std::ssize(seats); ++lane) {
      if (loop.next + seats[lane].block[0] <= ends[seats[lane].thread]) present.add(lane);
    }
    scout_iterations(loop, tally, seats, present);
  };
  Scout scout(world, guidance, loop.body.threads(), pass);
  const sampling::Box ahead{.count = {last - loop.next, 1, 1}};
  sampling::Census census = scout.survey(ahead, static_cast<Effort>(loop.allowance()), max_iteration_strata);
  const bool random = (loop.latest().steering & world.memory.random_sources()) != 0;
  if (scout.met_stale() && !random &&
      (scout.has_suspect() || scout.stale_steers_loops() || deviation_so_far(loop) > sampling::doubtful_deviation))
    return false;
  loop.doubt.unreached = scout.unreached();
  loop.doubt.unread_data = scout.left_data_unread();

  if (census.strata.size() == 1 && (random || census.strata[0].telling ||
                                    spread_so_far(loop) + census.unsure_spread < sampling::doubtful_deviation)) {
    const sampling::Stratum& only = census.strata[0];
    if (only.cells.back().work <= (1 + sampling::doubtful_deviation) * only.cells.front().work) {
      sample_windows(loop, ends, last);
      return true;
    }
  }
  for (sampling::Stratum& stratum : census.strata) {
    stratum.telling &= !loop.is_non_affine(loop.latest().addressing);  // Their addresses need several.
    for (sampling::Cell& cell : stratum.cells) cell.box.first[0] += loop.next;
  }
  census.space.first[0] = loop.next;
  double picks = std::max(loop.allowance() / loop.effort_of(1), 2.0);
  const double spread = std::max(scout.saw_all() ? 0 : spread_so_far(loop), census.unsure_spread);
  if (const double needed = std::pow(spread / sampling::wanted_deviation, 2); !random && needed > picks) {
    loop.on_reserve = true;
    picks = std::max(picks, std::min(needed, world.share_of_reserve() / reserve_takers / loop.effort_of(1)));
  }
  sampling::Sample sample(census, picks);
  run_picks(loop, sample, ends, last);
  loop.on_reserve = false;
  if (!random) loop.doubt.variance += sample.variance();
  return true;
}

}  // namespace roofcast::sass
