#include "roofcast/sass/flow/iterations.hpp"

#include <algorithm>
#include <cassert>

#include "roofcast/sass/flow/horizon.hpp"

namespace roofcast::sass {
namespace {

constexpr Effort sampling_effort = 700 * microsecond;  // A loop one level down gets a third of it.
constexpr Effort costly_block_effort = 12 * millisecond;
constexpr Effort bookkeeping_effort = 400;

}  // namespace

Iterations::Iterations(Machine& running, LoopBody& loop)
    : machine(running),
      tracer(*running.tracer),
      world(running.world),
      body(loop),
      axis(running, loop),
      progression(running, loop.code, axis.number),
      first_basic_block_run(tracer.trace.basic_block_runs),
      for_outer_(std::move(running.comparisons)),
      effort_at_start_(world.effort),
      outer_doubt_(tracer.trace.doubt) {
  progression.observe();
}

void Iterations::run_one(bool leave) {
  std::rotate(seen.begin(), seen.begin() + 1, seen.end());
  Seen& now = seen[2];
  now.threads = body.threads();
  now.comparisons.clear();
  machine.comparisons = std::move(now.comparisons);
  tracer.trace.doubt = {};
  const Taint steering = std::exchange(tracer.steering, 0), addressing = std::exchange(tracer.addressing, 0);
  const i64 changes = machine.memory_changes;
  const u64 bends = tracer.bends;
  const Effort effort = world.effort;
  const Trace::Position begin = tracer.trace.end();

  now.exits = body.iterate(leave);

  const Trace& trace = tracer.trace;
  now.steering = std::exchange(tracer.steering, tracer.steering | steering);
  now.addressing = std::exchange(tracer.addressing, tracer.addressing | addressing);
  now.stored = machine.memory_changes != changes;
  now.bends = tracer.bends - bends;
  now.comparisons = std::move(machine.comparisons);
  done.push_back({begin, trace.end(), next++, trace.shape(world.patterns, begin, trace.end()),
                  trace.size(world.kernel, begin, trace.end()), trace.doubt});
  ++in_a_row;
  exits_ |= now.exits;
  if (body.threads() != now.threads) last_exit = next;
  pass_comparisons_outward(now.comparisons);
  if (in_a_row >= 2 && (now.stored || is_non_affine(now.steering))) note_receding();
  progression.observe();
  world.effort += bookkeeping_effort;
  running_effort_ += world.effort - effort;
  if (on_reserve) world.charge_reserve(effort);
}

/// The top of a stack or the tail of a queue looks like a counter for a while, but the next entry may turn it round.
void Iterations::note_receding() {
  for (Comparison& later : seen[2].comparisons) {
    const auto earlier = std::ranges::find(seen[1].comparisons, later.effect, &Comparison::effect);
    if (earlier == seen[1].comparisons.end() || !body.ends_by(later, seen[2].exits) || !recedes(*earlier, later))
      continue;
    if (!receding.insert(later.effect).second || !progression.distrust_conditional()) continue;
    // The next iteration's taints will tell whether the end does follow those registers.
    for (Taint* from : {&later.taint, &seen[2].exits}) *from |= taint::non_affine(body.axis);
  }
}

/// An outer loop needs to know when any of this one's comparisons will come out differently.
void Iterations::pass_comparisons_outward(const std::vector<Comparison>& comparisons) {
  for (const Comparison& comparison : comparisons) {
    if ((comparison.taint & axis.outer_loops) == 0 || comparison.is_real()) continue;
    if (for_outer_.size() < max_passed_comparisons) {
      for_outer_.push_back(comparison);
    } else {
      tracer.steering |= taint::non_affine(comparison.taint & axis.outer_loops);
    }
  }
}

void Iterations::skip(const Counts& counts, i64 count) {
  assert(count >= 0 && std::ssize(counts) == machine.lanes);
  progression.advance(body.threads(), counts, next);
  progression.observe();
  next += count;
  in_a_row = 0;
}

i64 Iterations::skip_to(i64 target, const Counts& ends) {
  const Mask& mask = body.threads();
  if (target <= next || !mask.any()) return 0;
  bool some_leave = false;
  mask.for_each([&](int thread) { some_leave |= ends[thread] < target; });
  const i64 count = target - next - some_leave;
  Counts counts(machine.lanes);
  mask.for_each([&](int thread) { counts[thread] = std::clamp<i64>(ends[thread] - next, 0, count); });
  skip(counts, count);
  if (some_leave) {
    run_one();
    done.back().ragged = true;
  }
  return count;
}

void Iterations::spread(std::size_t begin, std::size_t end, i64 skipped) {
  assert(begin < end && end <= done.size());
  for (std::size_t i = begin; i < end; ++i)
    done[i].weight += static_cast<double>(skipped) / static_cast<double>(end - begin);
}

void Iterations::finish() {
  assert(!body.unfinished() && next >= std::ssize(done));
  tracer.watch_bends(body.axis, false);
  if (next > std::ssize(done)) machine.memories.global.note_skip(first_basic_block_run);
  double size = 0, trips = 0;
  for (const Iteration& iteration : done) {
    doubt.add(iteration.doubt, iteration.weight);
    size += iteration.weight * iteration.size;
    trips += iteration.weight;
  }
  // A single round is that of a swap that succeeds, and what other blocks publish is no guess about the data.
  if (const Taint guesses = exits_ & world.memory.guessed_sources();
      guesses != 0 && trips > 1 && (exits_ & taint::published) == 0) {
    doubt.guessed_size = size;
    doubt.guesses |= guesses;
  }
  outer_doubt_.add(doubt, 1);
  tracer.trace.doubt = outer_doubt_;
  machine.comparisons = std::move(for_outer_);
  if (!world.exhaustive) fold(tracer.trace, done, world, axis.number);
}

i64 Iterations::longest(const Counts& counts) const {
  i64 most = 0;
  body.threads().for_each([&](int thread) { most = std::max(most, counts[thread]); });
  return most;
}

double Iterations::effort_of(i64 count) const {
  return static_cast<double>(count) * static_cast<double>(running_effort_) / static_cast<double>(done.size());
}

bool Iterations::must_save() const { return world.effort - machine.effort_at_start > costly_block_effort; }

double Iterations::allowance() const {
  return must_save() ? 0 : static_cast<double>(sampling_effort) / (1 + 2 * axis.depth * axis.depth);
}

}  // namespace roofcast::sass
