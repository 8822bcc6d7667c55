#include "roofcast/sass/decode/addressing.hpp"

namespace roofcast::sass {

int access_width(const Statement& statement) {
  constexpr std::array widths{1, 1, 2, 2, 8, 8, 8, 8, 8, 8, 8, 16, 16, 16, 16, 32};
  const int index = statement.choice({"U8", "S8", "U16", "S16", "64", "U64", "S64", "F64", "F32x2", "F16x4", "BF16x4",
                                      "128", "F32x4", "F16x8", "BF16x8", "256"});
  return index < 0 ? 4 : widths.at(index);
}

std::optional<i64> frame_offset(const Operand& operand) {
  constexpr int stack_pointer = 1;
  if (operand.named.index != stack_pointer || !operand.added.zero()) return std::nullopt;
  return static_cast<i32>(operand.bits);
}

Address address_of(Lowering& to, const Operand& operand, Window window, Direction direction) {
  MemoryForm form{{}, window, operand.bank, 0, static_cast<i32>(operand.bits), to.has("S8") || to.has("S16")};
  form.access.direction = direction;
  form.access.width_bytes = access_width(to.statement());
  form.shift = 2 * operand.has(".X4") + 3 * operand.has(".X8") + 4 * operand.has(".X16");
  form.only_global = to.statement().name.find('G') != std::string_view::npos;
  const bool wide = window == Window::generic;
  const Slot zero = to.number(0);
  const Address address{
      {to.register_slot(operand.named), wide && !operand.has(".U32") ? to.register_slot(operand.named.plus(1)) : zero},
      {to.register_slot(operand.added), wide ? to.register_slot(operand.added.plus(1)) : zero},
      static_cast<i32>(to.kernel().forms.size())};
  to.kernel().forms.push_back(form);
  return address;
}

void record_access(Lowering& to, const Address& address, Slot taking_part, Slot bulk_bytes) {
  add_memory_effect(to, Action::access, 0, address, 0, taking_part, bulk_bytes == no_slot ? to.number(0) : bulk_bytes);
  to.instruction().operation.pipe = Pipe::memory;
  ++to.instruction().accesses;
}

}  // namespace roofcast::sass
