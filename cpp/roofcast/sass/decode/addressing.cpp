#include "roofcast/sass/decode/addressing.hpp"

#include <algorithm>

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

std::vector<Slot> inputs_of(const Address& address, const std::vector<Slot>& others) {
  std::vector<Slot> inputs{address.base.low, address.base.high, address.extra.low, address.extra.high};
  std::ranges::copy(others, std::back_inserter(inputs));
  return inputs;
}

std::vector<Slot> load_words(Lowering& to, const Address& address, Slot taking_part) {
  const int count = std::max(form_of(to, address).access.width_bytes / 4, 1);
  if (to.executes())
    return to.add_wide({WideEffect::Kind::load, inputs_of(address, {taking_part}), {}, address.form}, count);
  std::vector<Slot> words(count);
  for (int word = 0; word < count; ++word) words[word] = add_memory_effect(to, Action::load, 1, address, word).out.low;
  return words;
}

void store_words(Lowering& to, const Address& address, std::vector<Slot> words, Slot taking_part) {
  for (int word = 0; word < std::ssize(words) && !to.executes(); ++word)
    add_memory_effect(to, Action::store, 0, address, word, words[word]);
  words.insert(words.begin(), taking_part == no_slot ? to.number(1) : taking_part);
  to.add_wide({WideEffect::Kind::store, inputs_of(address, words), {}, address.form});
}

std::vector<Slot> combine_wide(Lowering& to, const Address& address, AtomicFunction function, Pair operand) {
  MemoryForm& form = form_of(to, address);
  form.atomic = function;
  form.access.width_bytes = sizeof(u64);
  return to.add_wide({.kind = WideEffect::Kind::atomic,
                      .in = inputs_of(address, {operand.low, operand.high, to.number(0), to.number(0)}),
                      .form = address.form,
                      .atomic_bytes = sizeof(u64)},
                     2);
}

void record_access(Lowering& to, const Address& address, Slot taking_part, Slot bulk_bytes) {
  if (to.executes()) return;
  add_memory_effect(to, Action::access, 0, address, 0, taking_part, bulk_bytes == no_slot ? to.number(0) : bulk_bytes);
  to.instruction().operation.pipe = Pipe::memory;
  ++to.instruction().accesses;
}

}  // namespace roofcast::sass
