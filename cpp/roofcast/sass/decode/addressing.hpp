#pragma once

#include "roofcast/sass/decode/lowering.hpp"

namespace roofcast::sass {

/// Holds a memory operand, ready for effects.
struct Address {
  Pair base;
  Pair extra;
  i32 form = -1;
};

/// Returns the bytes per lane, by the statement's modifiers.
int access_width(const Statement& statement);

/// Returns the offset of an operand like [R1+0x10] in the stack frame.
std::optional<i64> frame_offset(const Operand& operand);

/// Adds a form of memory access; the caller may refine it through form_of.
Address address_of(Lowering& to, const Operand& operand, Window window, Direction direction);
inline MemoryForm& form_of(Lowering& to, const Address& address) { return to.kernel().forms[address.form]; }

/// Appends an effect on one word at an address.
template <class... Inputs>
Effect& add_memory_effect(Lowering& to, Action action, int results, const Address& address, int word,
                          Inputs... inputs) {
  Effect& effect = to.add(action, results, address.base, address.extra, inputs...);
  effect.form = address.form;
  effect.word = word;
  return effect;
}

/// Loads the words at an address. In an execution, lanes that take no part get zeros.
std::vector<Slot> load_words(Lowering& to, const Address& address, Slot taking_part);
void store_words(Lowering& to, const Address& address, std::vector<Slot> words, Slot taking_part = no_slot);
/// Applies the form's atomic function to 64 bits in an execution, and gives their old value.
std::vector<Slot> combine_wide(Lowering& to, const Address& address, AtomicFunction function, Pair operand);
/// Lists a wide effect's first inputs.
std::vector<Slot> inputs_of(const Address& address, const std::vector<Slot>& others);

/// Records the access, for the lanes where `taking_part` holds.
void record_access(Lowering& to, const Address& address, Slot taking_part, Slot bulk_bytes = no_slot);

}  // namespace roofcast::sass
