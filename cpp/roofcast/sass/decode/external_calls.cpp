#include <optional>

#include "roofcast/sass/decode/driver_bank.hpp"
#include "roofcast/sass/decode/passes.hpp"

namespace roofcast::sass {
namespace {

/// Follows a value back through the code in the order of its addresses, which is how a call's target is prepared.
class Backtrack {
 public:
  Backtrack(const DecodedKernel& kernel, int instruction) : kernel_(kernel) {
    constexpr int farthest_preparation = 64;  // The distance is in instructions.
    for (int index = std::max(instruction - farthest_preparation, 0); index < instruction; ++index) {
      for (const Effect& effect : kernel.instructions[index].effects) effects_.push_back(&effect);
    }
  }

  /// Finds the offset in the bank of symbols from which the value was loaded.
  [[nodiscard]] std::optional<u32> symbol_offset(Slot slot, std::size_t end) const {
    if (slot >= max_variables) {
      const Given& given = kernel_.givens[slot - max_variables];
      return given.kind == Given::Kind::bank_word && given.bank == symbol_bank ? std::optional(given.value)
                                                                               : std::nullopt;
    }
    const Effect* effect = writer(slot, end);
    if (effect != nullptr && effect->action == Action::move) return symbol_offset(effect->in[0], end);
    if (effect != nullptr && effect->action == Action::load) return loaded_offset(*effect, end);
    if (effect == nullptr || effect->action != Action::wide) return std::nullopt;
    const WideEffect& load = kernel_.wide_effects[effect->word];
    return load.accesses_memory() ? loaded_offset(load, end) : std::nullopt;
  }

  [[nodiscard]] std::size_t size() const { return effects_.size(); }

 private:
  template <class Load>
  [[nodiscard]] std::optional<u32> loaded_offset(const Load& load, std::size_t end) const {
    if (kernel_.forms[load.form].bank != symbol_bank) return std::nullopt;
    const auto base = constant(load.in[0], end), extra = constant(load.in[2], end);
    return base && extra ? std::optional(*base + *extra + kernel_.forms[load.form].offset_bytes) : std::nullopt;
  }

  /// Moves `end` back to the effect.
  const Effect* writer(Slot slot, std::size_t& end) const {
    while (end > 0) {
      const Effect* effect = effects_[--end];
      const bool wide = effect->action == Action::wide;
      if (wide ? std::ranges::count(kernel_.wide_effects[effect->word].out, slot) > 0 : effect->out.low == slot)
        return effect;
    }
    return nullptr;
  }

  [[nodiscard]] std::optional<u32> constant(Slot slot, std::size_t end) const {
    if (slot >= max_variables) {
      const Given& given = kernel_.givens[slot - max_variables];
      return given.kind == Given::Kind::number ? std::optional(given.value) : std::nullopt;
    }
    const Effect* effect = writer(slot, end);
    if (effect != nullptr && effect->action == Action::move) return constant(effect->in[0], end);
    if (effect == nullptr || effect->single == nullptr) return std::nullopt;
    std::array<u32, max_inputs> words{};
    std::array<const u32*, max_inputs> in{};
    for (int i = 0; i < effect->input_count; ++i) {
      const auto word = constant(effect->in[i], end);
      if (!word) return std::nullopt;
      in[i] = &(words[i] = *word);
    }
    u32 low = 0, high = 0;
    effect->single(in.data(), 1, &low, &high);
    return low;
  }

  const DecodedKernel& kernel_;
  std::vector<const Effect*> effects_;
};

/// Names the function outside the kernel's code that an instruction calls, or gives nothing.
std::string external_callee(const DecodedKernel& kernel, int index) {
  const Instruction& call = kernel.instructions[index];
  if (call.exit != Exit::call_register) return call.exit == Exit::call_external ? call.callee : "";
  const Backtrack before(kernel, index);
  const auto offset = before.symbol_offset(call.destination.low, before.size());
  const auto symbol = kernel.code.constant_symbols.find(static_cast<int>(offset.value_or(-1)));
  return symbol == kernel.code.constant_symbols.end() || kernel.code.labels.contains(symbol->second) ? ""
                                                                                                     : symbol->second;
}

}  // namespace

void mark_failed_assertions(DecodedKernel& kernel) {
  for (int index = 0; index < std::ssize(kernel.instructions); ++index)
    kernel.instructions[index].traps |= external_callee(kernel, index) == "__assertfail";
}

void name_external_calls(DecodedKernel& kernel) {
  for (int index = 0; index < std::ssize(kernel.instructions); ++index) {
    Instruction& call = kernel.instructions[index];
    if (std::string callee = external_callee(kernel, index); !callee.empty()) {
      call.exit = Exit::call_external;
      call.callee = std::move(callee);
      call.destination = {};
    }
    if (call.exit == Exit::call || call.exit == Exit::call_register) call.effects.clear();
    if (call.exit != Exit::call_external) continue;

    call.traps = call.callee == "__assertfail";
    call.exit = call.traps ? Exit::end : Exit::onward;
    call.opaque = !call.traps && call.callee != "vprintf";
    if (call.callee != "vprintf") call.effects.clear();
  }
}

}  // namespace roofcast::sass
