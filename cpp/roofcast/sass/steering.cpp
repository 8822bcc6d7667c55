#include <algorithm>

#include "roofcast/sass/decode/decoded_kernel.hpp"
#include "roofcast/sass/decode/driver_bank.hpp"
#include "roofcast/sass/decode/passes.hpp"
#include "roofcast/sass/walk.hpp"

namespace roofcast::sass {

Steering steering_of(const Program& program, const std::set<int>& stores) {
  const DecodedKernel& kernel = *program.decoded;
  if (!stores.empty() && kernel.source) {
    std::set<int> forms;
    for (const int store : stores) {
      for (const Effect& effect : kernel.instructions[store].effects) forms.insert(effect.form);
    }
    return steering_of(decode_with_stores(*kernel.source, forms));
  }
  Steering steering;
  const auto read = [&](Slot slot) {
    if (slot == no_slot || slot < max_variables) return;
    const Given& given = kernel.givens[slot - max_variables];
    if (given.kind != Given::Kind::bank_word) return;
    steering.constants |= given.bank == variable_bank;
    steering.parameters.add_input(kernel, slot);
  };
  for (int index = 0; index < std::ssize(kernel.instructions); ++index) {
    const Instruction& instruction = kernel.instructions[index];
    read(instruction.destination.low);
    for (const Effect& effect : instruction.effects) {
      std::for_each_n(effect.in.begin(), effect.input_count, read);
      if (effect.action != Action::load && effect.action != Action::ticket && effect.action != Action::shared_atomic)
        continue;
      const MemoryForm& form = kernel.forms[effect.form];
      steering.parameters.add_load(kernel, form, effect.in);
      steering.constants |= form.window == Window::constant && form.bank == variable_bank;
      if (form.window != Window::generic && form.window != Window::texture) continue;
      steering.loads.insert(index);
      if (form.used_as >= Element::f8) steering.float_loads.insert(index);
    }
  }
  return steering;
}

}  // namespace roofcast::sass
