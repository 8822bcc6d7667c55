#include <algorithm>

#include "roofcast/sass/decode/passes.hpp"

namespace roofcast::sass {
namespace {

/// Names the library routine that code from here calls first thing, after moving arguments, if it is a slow path.
std::string_view slow_path_at(const DecodedKernel& kernel, int index) {
  constexpr int longest_preparation = 12;
  const int end = std::min<int>(index + longest_preparation, static_cast<int>(kernel.instructions.size()));
  for (; index < end; ++index) {
    const Instruction& instruction = kernel.instructions[index];
    if (instruction.accesses > 0 && !instruction.operation.spill) break;
    if (instruction.exit == Exit::onward) continue;
    const auto named = [&](std::string_view part) { return instruction.callee.find(part) != std::string::npos; };
    const bool slow = (named("__cuda_sm") || named("__internal_trig")) &&
                      (named("slowpath") || named("mediumpath") || named("f64_full"));
    if (slow && instruction.exit == Exit::call && instruction.guard == no_slot) return instruction.callee;
    break;
  }
  return {};
}

bool holds_data(const SlotSet& loaded, Slot slot) { return slot < max_variables && loaded[slot]; }

void follow_data(const Instruction& instruction, SlotSet& loaded) {
  for (const Effect& effect : instruction.effects) {
    bool data = effect.action == Action::load || effect.action == Action::unknown_value ||
                effect.action == Action::shared_atomic;
    for (int i = 0; i < effect.input_count; ++i) data |= holds_data(loaded, effect.in[i]);
    if (effect.action == Action::move && instruction.guard != no_slot)
      data |= holds_data(loaded, instruction.guard) || loaded[effect.out.low];
    for (const Slot out : {effect.out.low, effect.out.high}) {
      if (out != no_slot) loaded[out] = data;
    }
  }
}

/// Follows the floats that the code itself can make zero, as ReLU does, up to the check before a division.
void follow_zeros(const DecodedKernel& kernel, const Instruction& instruction, SlotSet& zeroed) {
  const std::string& opcode = instruction.site.label;
  const bool clamps = opcode.starts_with("FMNMX") || opcode.starts_with("FSEL");
  const bool keeps =
      clamps || opcode.starts_with("FMUL") || opcode == "FCHK" || opcode.find("MOV") != std::string::npos;
  const auto is_zero = [&](Slot slot) {
    if (slot < max_variables) return keeps && zeroed[slot];
    const Given& given = kernel.givens[slot - max_variables];
    return clamps && given.kind == Given::Kind::number && given.value == 0;
  };
  for (const Effect& effect : instruction.effects) {
    // The last input of a minimum chooses between it and the maximum.
    const int inputs = std::min<int>(effect.input_count, opcode.starts_with("FMNMX") ? 2 : max_inputs);
    const bool zero = std::any_of(effect.in.begin(), effect.in.begin() + inputs, is_zero);
    for (const Slot out : {effect.out.low, effect.out.high}) {
      if (out != no_slot) zeroed[out] = zero;
    }
  }
}

}  // namespace

void skip_slow_paths(DecodedKernel& kernel) {
  SlotSet loaded;  // It is filled in the order of the addresses, which is near enough.
  SlotSet zeroed;
  for (int i = 0; i < kernel.instructions.size(); ++i) {
    Instruction& instruction = kernel.instructions[i];
    follow_data(instruction, loaded);
    follow_zeros(kernel, instruction, zeroed);
    if (instruction.exit != Exit::branch || !falls_through(instruction)) continue;
    const std::string_view if_taken = slow_path_at(kernel, instruction.targets[0]),
                           if_not = slow_path_at(kernel, i + 1);
    if (if_taken.empty() == if_not.empty()) continue;
    const bool divides = (if_taken.empty() ? if_not : if_taken).find("_div_") != std::string_view::npos;
    const auto decided_by = [&](const SlotSet& slots) {
      return holds_data(slots, instruction.guard) || holds_data(slots, instruction.condition);
    };
    if (divides && (!decided_by(loaded) || decided_by(zeroed))) continue;
    instruction.guard = instruction.condition = no_slot;
    if (!if_taken.empty()) {
      instruction.exit = Exit::onward;
      instruction.targets.clear();
    }
  }
}

}  // namespace roofcast::sass
