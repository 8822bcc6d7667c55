#include "roofcast/sass/decode/parameter_reads.hpp"

#include "roofcast/sass/decode/decoded_kernel.hpp"
#include "roofcast/sass/decode/driver_bank.hpp"

namespace roofcast::sass {
namespace {

constexpr int word_bytes = 4;

const Given* given_in(const DecodedKernel& kernel, Slot slot) {
  return slot == no_slot || slot < max_variables ? nullptr : &kernel.givens[slot - max_variables];
}

}  // namespace

void ParameterReads::add_bytes(std::int64_t offset_bytes, int bytes) {
  for (auto word = offset_bytes / word_bytes; word * word_bytes < offset_bytes + bytes; ++word) words_.insert(word);
}

void ParameterReads::add_input(const DecodedKernel& kernel, Slot slot) {
  const Given* given = given_in(kernel, slot);
  if (given == nullptr || given->kind != Given::Kind::bank_word || given->bank != 0) return;
  add_bytes(given->value, word_bytes);
  all_ |= given->value == parameter_pointer_offset(kernel.code.architecture);
}

void ParameterReads::add_load(const DecodedKernel& kernel, const MemoryForm& form, std::span<const Slot> address) {
  if (form.window != Window::constant || form.bank != 0) return;

  for (const Slot slot : address.first(address_inputs)) {
    const Given* given = given_in(kernel, slot);
    all_ |= given == nullptr || given->kind != Given::Kind::number || given->value != 0;
  }
  add_bytes(form.offset_bytes, form.access.width_bytes);
}

bool ParameterReads::covers(std::int64_t offset_bytes) const {
  return all_ || words_.contains(offset_bytes / word_bytes);
}

}  // namespace roofcast::sass
