#include <algorithm>

#include "roofcast/sass/decode/passes.hpp"

namespace roofcast::sass {
namespace {

constexpr std::size_t farthest_use = 256;  // This counts instructions after the load.

Element type_read_by(const Instruction& user, int width_bytes) {
  const std::string& opcode = user.site.label;
  if (user.operation.pipe == Pipe::fp64 || opcode.starts_with("F2F.F32.F64")) return Element::f64;
  if (opcode.starts_with('H')) return opcode.find("BF16") == std::string::npos ? Element::f16 : Element::bf16;
  if ((opcode.starts_with('F') && !opcode.starts_with("FLO")) || opcode.starts_with("MUFU")) return Element::f32;
  if (width_bytes == 2)
    return opcode.starts_with("PRMT") || opcode.starts_with("IMAD.U32") ? Element::bf16 : Element::i16;
  return width_bytes == 1 ? Element::u8 : width_bytes == 4 ? Element::i32 : Element::i64;
}

}  // namespace

void find_load_types(DecodedKernel& kernel) {
  const std::vector<Instruction>& code = kernel.instructions;
  for (std::size_t index = 0; index < code.size(); ++index) {
    const std::vector<Effect>& effects = code[index].effects;
    const auto load =
        std::find_if(effects.begin(), effects.end(), [](const Effect& e) { return e.action == Action::load; });
    if (load == effects.end()) continue;
    SlotSet results;
    for (const Effect& effect : effects) {
      if (effect.action == Action::move) results.set(effect.out.low);
    }
    const auto reads_result = [&](const Effect& effect) {
      return std::any_of(effect.in.begin(), effect.in.begin() + effect.input_count,
                         [&](Slot slot) { return slot < max_variables && results[slot]; });
    };
    std::size_t user = index + 1;
    const std::size_t end = std::min(code.size(), index + farthest_use);
    while (user < end && std::none_of(code[user].effects.begin(), code[user].effects.end(), reads_result)) ++user;
    MemoryForm& form = kernel.forms[load->form];
    form.used_as = type_read_by(code[user < end ? user : index], form.access.width_bytes);
  }
}

}  // namespace roofcast::sass
