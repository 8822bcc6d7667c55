#include "roofcast/sass/run/taint_rules.hpp"

namespace roofcast::sass {

Taint taint_of(const Machine& machine, const Effect& effect) {
  Taint result = 0;
  for (int i = 0; i < effect.input_count; ++i) {
    const Taint input = machine[effect.in[i]].taint;
    result |= effect.non_affine_inputs >> i & 1 ? taint::non_affine(input) : input;
  }
  if (!effect.product) return result;
  const Taint a = machine[effect.in[0]].taint, b = machine[effect.in[1]].taint;
  // A hash, or the inverse by which compilers test a remainder, is meant to overflow.
  const auto overflows = [&](const Value& factor) {
    constexpr i32 huge = 1 << 22;
    return effect.out.high == no_slot && factor.uniform() && std::abs(i64{static_cast<i32>(factor[0])}) >= huge &&
           factor[0] % 16 != 0;
  };
  if (overflows(machine[effect.in[1]]) && (b & taint::any_axis) == 0) return taint::non_affine(result);
  const bool across_grid = (a & taint::any_block) != 0 && (b & taint::any_block) != 0;
  return result | taint::non_affine((a & b) | (across_grid ? (a | b) & taint::any_block : 0));
}

Taint taint_of_contents(const Machine& machine, const Addresses& at, const Memories::Found& found) {
  // What was stored by a real run varies along its axes, which mean something else to a scout that starts there.
  const Taint stored = machine.host() == nullptr ? found.stored : found.stored & (taint::any_source | taint::thread);
  return stored | (found.initial ? machine.world.memory.buffer_taint(at.buffer) : 0);
}

Taint taint_of_load(const Machine& machine, const Addresses& at, const Memories::Found& found, Taint contents) {
  World& world = machine.world;
  const Machine* host = machine.host();
  Taint from = at.taint();
  // A load that moves with the block as the stores did finds the same words in every block.
  if (found.own && !found.initial && host == nullptr) from &= ~(found.moves & taint::linear_axes(from));
  // Given contents are those at the start, which say nothing of what other blocks have published since.
  if (found.initial && at.form.access.bypasses_l1 && !at.form.access.asynchronous && (from & machine.open_loops) != 0 &&
      (world.blocks_publish || world.memory.buffers()[at.buffer].contents.kind == Contents::Kind::unstated)) {
    from |= taint::published;
    world.published_sources |= world.memory.buffer_taint(at.buffer);
  }
  if (at.space == Space::shared) from |= taint::exchanged;
  if (at.space == Space::shared || at.space == Space::local || machine.visible_memories().global.holds(at.buffer)) {
    from |= machine.storing_loops;
    if (host != nullptr && host->storing_loops != 0) from |= taint::stale | taint::varies(0);
  }
  if (machine.tally != nullptr && machine.tally->loads_are_unknown && (from & taint::any_block) != 0)
    from |= taint::stale;
  return taint::non_affine(from | contents);
}

void mark_exchanged(Machine& machine, const Effect& effect, const Mask& mask) {
  Value& result = machine[effect.out.low];
  bool same = effect.input_count > 0;
  mask.for_each([&](int thread) { same = same && result[thread] == machine[effect.in[0]][thread]; });
  const Taint own = taint::thread | (same ? 0 : taint::exchanged);
  result.taint |= own;
  machine[effect.out.high].taint |= own;
}

}  // namespace roofcast::sass
