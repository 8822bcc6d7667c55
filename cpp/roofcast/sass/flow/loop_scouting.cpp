#include <algorithm>

#include "roofcast/sass/flow/horizon.hpp"
#include "roofcast/sass/flow/loop_ends.hpp"
#include "roofcast/sass/flow/loop_walk.hpp"

namespace roofcast::sass {
namespace {

constexpr i64 open_ended_iterations = 34;  // This is enough for a loop over the bits of a word.
constexpr Effort lane_effort = 12;

/// Rare work matters only where it can be long: an inner loop, a call, or much code that a branch goes past.
bool can_hide_work(const DecodedKernel& kernel, const LoopBody& body) {
  constexpr int long_instructions = 32;
  const std::vector<Node>& nodes = body.function.nodes;
  int passed_until = 0, passed_instructions = 0;
  for (int index = body.code.begin; index < body.code.end; ++index) {
    const Node& node = nodes[index];
    const BasicBlock& basic_block = kernel.basic_blocks[node.basic_block];
    passed_instructions = index < passed_until ? passed_instructions + basic_block.end - basic_block.begin : 0;
    if ((node.loop >= 0 && node.loop != body.index) || kernel.last_of(node).exit == Exit::call ||
        passed_instructions >= long_instructions)
      return true;
    for (const int target : node.targets) passed_until = std::max(passed_until, target < body.code.end ? target : 0);
  }
  return false;
}

}  // namespace

// Runs two iterations and then each lane's last, and takes those between to be like them.
void scout_loop(Machine& machine, LoopBody& body) {
  Tally& tally = *machine.tally;
  const OpenAxis axis(machine, body);
  Progression progression(machine, body.code, axis.number);
  std::vector<Comparison> outer = std::move(machine.comparisons), earlier;
  if (!axis.is_shared()) tally.open_loop(body.axis);
  const bool can_hide = can_hide_work(machine.world.kernel, body);
  Tally::Work work_before{};
  Taint exits = 0;
  progression.observe();
  for (i64 done = 0; body.unfinished(); ++done) {
    const bool counted = !taint::is_non_affine_along(exits, body.axis);
    const bool in_full = tally.thorough && machine.world.effort < tally.effort_limit;
    const bool runs_on =
        counted ? in_full && can_hide && tally.branches_within(body.axis) : in_full || done < open_ended_iterations;
    if (done >= 2 && body.threads().any() && !runs_on) {
      const Mask mask = body.threads();
      progression.find_steps(mask, Progression::Trust::taints);
      Counts further = ends_by_counters(machine, body, earlier, machine.comparisons, exits);
      mask.for_each([&](int lane) { further[lane] %= never; });
      progression.advance(mask, further, done);
      body.iterate(true);
      const bool turns = tally.turns_within(body.axis), non_affine = tally.non_affine_within(body.axis);
      if (!counted || (turns && non_affine) || (can_hide && (turns || non_affine))) tally.doubt(mask);
      tally.add_skipped(mask, further, work_before);
      machine.world.effort += lane_effort * mask.count();
      break;
    }
    earlier = std::exchange(machine.comparisons, {});
    std::copy_n(tally.work.begin(), machine.all_threads.last() + 1, work_before.begin());
    exits = body.iterate(false);
    if ((exits & machine.world.published_sources) == 0) tally.trips |= exits;
    for (const Comparison& comparison : machine.comparisons) {
      if (done <= 1 && body.ends_by(comparison, exits)) tally.loop_ends.insert(comparison.effect->word);
    }
    progression.observe();
  }
  machine.comparisons = std::move(outer);
}

}  // namespace roofcast::sass
