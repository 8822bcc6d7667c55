#include "roofcast/sass/run/machine.hpp"
#include "roofcast/sass/run/tally.hpp"

namespace roofcast::sass {
namespace {

constexpr Effort ordering_effort = 3;  // Each lane costs this.
constexpr i64 wrapped_gap = 1 << 29;   // Operands that lie farther apart have probably overflowed.

}  // namespace

void Tally::on_basic_block(Machine& machine, int basic_block, const Mask& mask) {
  const DecodedKernel& kernel = machine.world.kernel;
  const BasicBlock& code = kernel.basic_blocks[basic_block];
  int slots = code.end - code.begin;
  for (const int index : code.evaluated) slots += issue_slots_per_request * kernel.instructions[index].accesses;
  add_work(mask, static_cast<float>(slots));
  machine.world.effort += mask.count();
}

void Tally::on_instruction(Machine& machine, int instruction, const Mask& mask, const Mask& passing) {
  const Instruction& code = machine.world.kernel.instructions[instruction];
  if (code.guard != no_slot && code.accesses > 0)
    on_decision(machine, instruction, machine[code.guard].taint, passing, mask, 0);
}

void Tally::on_load(Machine& /*machine*/, const Addresses& at, const Mask& /*mask*/, Taint contents) {
  if ((at.taint() & taint::any_block) != 0) indexed_sources |= contents & taint::any_source;
}

void Tally::on_decision(Machine& /*machine*/, int instruction, Taint from, const Mask& chosen, const Mask& mask,
                        Taint exits) {
  if (const Taint news = news_of(from, exits); (news & taint::any_axis) != 0)
    note_decision(instruction, news, mask, chosen);
}

/// A linear comparison cuts the points in two, so that corners can speak for a box. An equality has two sides on which
/// it fails, and so has an unsigned comparison, by which compilers test a range; the operands' order tells those apart.
void Tally::on_comparison(Machine& machine, const Effect& effect, const Mask& mask) {
  Value& truth = machine[effect.out.low];
  if ((truth.taint & taint::any_block) == 0) return;
  const int id = static_cast<int>(machine.world.kernel.instructions.size()) + effect.word;
  const int words = (effect.input_count - 1) / 2;
  const u32 relation = machine[effect.in[effect.input_count - 1]][0];
  const bool equality = ((relation & when_less) != 0) == ((relation & when_greater) != 0);
  const bool two_sided =
      (equality || (relation & as_unsigned) != 0) && !taint::is_non_affine_along(truth.taint, taint::any_block);
  Mask below;
  if (two_sided) {
    const auto operand = [&](int side, int lane) -> i64 {
      const Value& low = machine[effect.in[side * words]];
      return words == 1 ? static_cast<i32>(low[lane])
                        : static_cast<i64>(joined_words(low, machine[effect.in[side * 2 + 1]], lane));
    };
    mask.for_each([&](int lane) {
      const i64 left = operand(0, lane), right = operand(1, lane);
      if (left < right) below.add(lane);
      if (words == 1 && std::abs(left - right) >= wrapped_gap) truth.taint = taint::non_affine(truth.taint);
    });
    machine.world.effort += ordering_effort * mask.count();
  }
  const Taint from = (truth.taint & ~taint::any_comparison) | taint::comparison(effect.word);
  note_comparison(id, from, mask, truth.where(true, mask), below, equality && two_sided);
}

}  // namespace roofcast::sass
