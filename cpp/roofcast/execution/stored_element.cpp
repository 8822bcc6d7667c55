#include "roofcast/base/scan.hpp"
#include "roofcast/execution/code.hpp"

namespace roofcast::execution {
namespace {

using sass::Element;

/// Gives nothing for an instruction that makes no float.
std::optional<Element> float_made_by(const Instruction& instruction) {
  const std::string& opcode = instruction.site.label;
  const std::size_t half = opcode.find("F16"), single = opcode.find("F32"), twice = opcode.find("F64");
  if (half < std::min(single, twice)) return contains(opcode, "BF16") ? Element::bf16 : Element::f16;
  if (opcode.starts_with("F2I") || opcode.starts_with("FLO")) return std::nullopt;
  if (twice < single || instruction.operation.pipe == Pipe::fp64) return Element::f64;
  if (single != std::string::npos || opcode.starts_with('F') || opcode.starts_with("MUFU") || opcode.starts_with("I2F"))
    return Element::f32;
  // A product of zeros is how compilers load a constant.
  return opcode.starts_with('H') && instruction.operation.flops > 0 ? std::optional(Element::f16) : std::nullopt;
}

bool only_moves(const Instruction& instruction) {
  const std::string& opcode = instruction.site.label;
  return contains(opcode, "MOV") || contains(opcode, "SEL") || opcode.starts_with("PRMT") ||
         opcode.starts_with("SHFL") || opcode.starts_with("IMAD.U32") || opcode.starts_with("HFMA2");
}

}  // namespace

std::optional<Element> stored_element(const Code& code, int instruction, const WideEffect& store) {
  const std::vector<Instruction>& instructions = code.kernel.instructions;
  const int width_bytes = code.kernel.forms[store.form].access.width_bytes;
  const Element integer = width_bytes == 1 ? Element::u8 : Element::i32;
  if (store.kind == WideEffect::Kind::atomic) return float_made_by(instructions[instruction]).value_or(integer);

  SlotSet wanted;
  const auto want = [&](Slot slot) {
    if (slot < max_variables) wanted.set(slot);
  };
  want(store.in.back());
  // The order of the addresses is near enough to that of the execution. But before a jump may lie another case of a
  // switch over types, whose integer arithmetic shows nothing.
  int straight_from = 0;
  for (const FlowNode& node : code.nodes) {
    if (!node.targets.empty() && node.end <= instruction && code.last_of(node).guard == no_slot)
      straight_from = std::max(straight_from, node.end);
  }
  for (int index = instruction; index-- > 0 && wanted.any();) {
    const Instruction& earlier = instructions[index];
    for (auto effect = earlier.effects.rbegin(); effect != earlier.effects.rend(); ++effect) {
      if (effect->action != Action::move || !wanted[effect->out.low]) continue;
      const bool chooses = contains(earlier.site.label, "SEL");
      if (const auto made = float_made_by(earlier); made && !chooses) return made;
      const bool loads = earlier.operation.pipe == Pipe::memory || contains(earlier.site.label, "LDC");
      if (!loads && !only_moves(earlier)) return index >= straight_from ? std::optional(integer) : std::nullopt;
      wanted[effect->out.low] = earlier.guard != no_slot;
      for (const Effect& part : loads ? std::span<const Effect>() : earlier.effects) {
        // A selection's first input is its predicate, and a shuffle's others say from where.
        for (int i = chooses && part.input_count == 3 ? 1 : 0; i < (part.exchange != nullptr ? 1 : part.input_count);
             ++i) {
          const auto makes = [&](const Effect& other) {
            return other.action != Action::move && other.out.low == part.in[i];
          };
          if (std::ranges::none_of(earlier.effects, makes)) want(part.in[i]);
        }
      }
      break;
    }
  }
  return width_bytes == 1 ? std::optional(integer) : std::nullopt;
}

}  // namespace roofcast::execution
