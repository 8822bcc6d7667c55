// Follows pointers from a launch's parameters and variables to the instructions that use them.
#include <algorithm>

#include "roofcast/base/scan.hpp"
#include "roofcast/execution/code.hpp"
#include "roofcast/sass/decode/driver_bank.hpp"

namespace roofcast::execution {
namespace {

/// Says what a value may follow from: a bit for each root, of which the last serves all further ones, and three others.
using Sources = u64;
constexpr int root_bits = 61;
constexpr Sources loaded_pointer = Sources{1} << root_bits;
/// This marks the address of the parameters themselves.
constexpr Sources parameter_pointer = loaded_pointer << 1;
constexpr Sources memory_contents = loaded_pointer << 2;

constexpr Sources bit_of_root(std::size_t root) { return Sources{1} << std::min<std::size_t>(root, root_bits - 1); }

class PointerFlow {
 public:
  /// With `of_handles` it finds the accesses to textures, and else all others.
  PointerFlow(const Code& code, const std::vector<Root>& roots, bool of_handles)
      : of_handles_(of_handles),
        code_(code),
        roots_(roots),
        on_entry_(code.nodes.size(), State(code.kernel.variable_count)),
        decided_by_data_(code.nodes.size()),
        runs_by_data_(code.nodes.size()) {
    for (std::size_t root = 0; root < roots.size(); ++root)
      (roots[root].symbol.empty() ? any_parameter_ : any_symbol_) |= bit_of_root(root);
    for (const sass::Given& given : code.kernel.givens) givens_.push_back(sources_of(given));
    while (std::exchange(changed_, false)) {
      for (int node = 0; node < std::ssize(code.nodes); ++node) pass(node);
    }
  }

  [[nodiscard]] std::vector<GlobalAccess> accesses() const {
    std::vector<GlobalAccess> found;
    for (const auto& [instruction, use] : uses_) {
      if ((code_.kernel.forms[use.effect->form].window == Window::texture) != of_handles_) continue;
      const WideEffect::Kind kind = use.effect->kind;
      found.push_back({instruction, kind != WideEffect::Kind::store, kind != WideEffect::Kind::load,
                       roots_in(use.address), (use.address & loaded_pointer) != 0, (use.address & memory_contents) != 0,
                       roots_in(use.stored)});
      if (found.back().writes) found.back().element = stored_element(code_, instruction, *use.effect);
    }
    return found;
  }

 private:
  using State = std::vector<Sources>;  ///< Each variable has an entry.

  using Guard = std::pair<Slot, bool>;

  struct Use {
    const WideEffect* effect = nullptr;
    Sources address = 0;
    Sources stored = 0;
  };

  [[nodiscard]] std::vector<int> roots_in(Sources sources) const {
    std::vector<int> found;
    for (int root = 0; root < std::ssize(roots_); ++root) {
      if ((sources & bit_of_root(root)) != 0) found.push_back(root);
    }
    return found;
  }

  [[nodiscard]] Sources sources_of(const Root& root) const {
    const auto found = std::ranges::find(roots_, root);
    return found == roots_.end() ? 0 : bit_of_root(found - roots_.begin());
  }

  [[nodiscard]] Sources sources_of(const sass::Given& given) const {
    if (!given.symbol.empty()) return sources_of(Root{-1, given.symbol});
    if (given.kind != sass::Given::Kind::bank_word) return 0;
    const auto offset = static_cast<int>(given.value & ~7U);
    const KernelCode& listing = code_.kernel.code;
    if (given.bank == sass::variable_bank) return loaded_pointer | memory_contents;
    if (given.bank == sass::symbol_bank && listing.constant_symbols.contains(offset))
      return sources_of(Root{-1, listing.constant_symbols.at(offset)});
    if (given.bank != 0) return 0;
    if (offset == sass::parameter_pointer_offset(listing.architecture)) return parameter_pointer;
    // A pointer is followed by its upper word alone, since code derives counts from the alignment of the lower one.
    // Of a texture's handle, code reads only the lower one.
    return (given.value == offset) != of_handles_ ? 0 : sources_of(Root{offset});
  }

  [[nodiscard]] Sources at(const State& state, Slot slot) const {
    if (const auto found = guarded_.find(slot); found != guarded_.end() && found->second.first == guard_)
      return found->second.second;
    return slot == no_slot ? 0 : slot < max_variables ? state[slot] : givens_[slot - max_variables];
  }

  void widen(Sources& sources, Sources more) {
    changed_ |= (more & ~sources) != 0;
    sources |= more;
  }

  /// Returns the sources of what it loads. `control` tells whether data decides if it runs.
  Sources access(int instruction, const WideEffect& effect, const State& state, Sources control) {
    const sass::MemoryForm& form = code_.kernel.forms[effect.form];
    Sources address = control, operands = 0;
    for (std::size_t i = 0; i < effect.in.size(); ++i)
      (i < sass::address_inputs ? address : operands) |= at(state, effect.in[i]);
    if (effect.kind != WideEffect::Kind::atomic)
      address |= at(state, effect.in[sass::address_inputs]) & memory_contents;
    if (form.window == Window::texture) {
      const Sources handle = at(state, effect.in[0]);
      address = (address & memory_contents) | handle | ((handle & memory_contents) != 0 ? loaded_pointer : 0);
    }
    const bool holds_pointer = form.access.width_bytes >= sizeof(u64);

    Sources loaded = address & memory_contents;
    if (form.window == Window::constant) {
      if (form.bank == sass::variable_bank) return loaded_pointer | memory_contents;
      return loaded | (form.bank == sass::symbol_bank    ? any_symbol_
                       : form.bank == 0 && holds_pointer ? any_parameter_
                                                         : 0);
    }
    for (const Window window : {Window::shared, Window::local}) {
      if (!code_.may_reach(effect, window)) continue;
      Sources& held = window == Window::shared ? shared_ : local_;
      if (effect.kind != WideEffect::Kind::load) widen(held, operands | loaded);
      loaded |= held;
    }
    if (!is_global(form)) return loaded;

    Use& use = uses_.try_emplace(instruction, Use{&effect}).first->second;
    use.address |= address;
    use.stored |= holds_pointer ? operands : 0;
    if ((address & parameter_pointer) != 0) return loaded | (holds_pointer ? any_parameter_ : 0);
    return loaded | memory_contents | (holds_pointer ? loaded_pointer : 0);
  }

  void pass(int index, State& state, Sources control) {
    const Instruction& instruction = code_.kernel.instructions[index];
    guard_ = {no_slot, false};
    control |= at(state, instruction.guard) & memory_contents;
    guard_ = {instruction.guard, instruction.guard_inverted};
    const bool multiplies_wide = contains(instruction.site.label, "IMAD.WIDE");
    for (const Effect& effect : instruction.effects) {
      Sources result = control | (effect.action == Action::unknown_value ? memory_contents : 0);
      if (const WideEffect* wide = code_.wide(effect); wide != nullptr && wide->accesses_memory()) {
        result = access(index, *wide, state, control);
      } else {
        for (const Slot slot : code_.inputs(effect)) result |= at(state, slot);
      }
      if (effect.action == Action::compare) result &= memory_contents;
      const bool adds = effect.action == Action::move && instruction.guard != no_slot;
      code_.for_each_output(effect, [&](Slot slot) {
        const bool is_lower = multiplies_wide && slot == effect.out.low && effect.out.high != no_slot;
        const Sources own = is_lower ? result & memory_contents : result;
        state[slot] = own | (adds ? state[slot] : 0);
        adds ? void(guarded_[slot] = {guard_, own}) : void(guarded_.erase(slot));
        if (effect.action == Action::move)
          std::erase_if(guarded_, [&](const auto& each) { return each.second.first.first == slot; });
      });
    }
  }

  void pass(int index) {
    const FlowNode& node = code_.nodes[index];
    for (const int branch : node.controllers)
      widen(runs_by_data_[index], decided_by_data_[branch] | runs_by_data_[branch]);
    for (const int caller : code_.callers[node.function]) {
      const Sources guarded = code_.last_of(code_.nodes[caller]).guard == no_slot ? 0 : decided_by_data_[caller];
      widen(runs_by_data_[index], guarded | runs_by_data_[caller]);
    }
    State state = on_entry_[index];
    for (int instruction = node.begin; instruction < node.end; ++instruction)
      pass(instruction, state, runs_by_data_[index]);
    guarded_.clear();
    const Instruction& last = code_.last_of(node);
    for (const Slot slot : {last.guard, last.condition, last.destination.low})
      widen(decided_by_data_[index], at(state, slot) & memory_contents);

    const auto pass_on = [&](int next) {
      for (std::size_t slot = 0; next != function_end && slot < state.size(); ++slot)
        widen(on_entry_[next][slot], state[slot]);
    };
    std::ranges::for_each(node.successors, pass_on);
    for (const int callee : node.callees) pass_on(code_.entries[callee]);
    if (last.exit != Exit::give_back) return;
    // What a callee leaves untouched reaches the next node by itself, and must not spread to its other callers.
    const SlotSet& written = written_by(node.function);
    for (Slot slot = 0; slot < state.size(); ++slot) state[slot] *= Sources{written[slot]};
    for (const int caller : code_.callers[node.function]) pass_on(code_.nodes[caller].next);
  }

  const SlotSet& written_by(int function) {
    const auto [place, added] = written_.try_emplace(function);
    for (const FlowNode& node : added ? std::span(code_.nodes) : std::span<const FlowNode>()) {
      if (node.function != function) continue;
      for (const int callee : node.callees) place->second |= written_by(callee);
      for (int index = node.begin; index < node.end; ++index) {
        for (const Effect& effect : code_.kernel.instructions[index].effects)
          code_.for_each_output(effect, [&, &written = place->second](Slot slot) { written.set(slot); });
      }
    }
    return place->second;
  }

  bool of_handles_;
  const Code& code_;
  const std::vector<Root>& roots_;
  std::vector<Sources> givens_;
  std::vector<State> on_entry_;  ///< This and the next two are indexed by node.
  std::vector<Sources> decided_by_data_;
  std::vector<Sources> runs_by_data_;
  std::map<int, SlotSet> written_;  ///< The key is a function.
  std::map<int, Use> uses_;         ///< The key is an instruction.
  /// Under the guard of its latest write in this basic block, a register holds only what that wrote. Compilers use
  /// one register for a value and then, under a guard, for an address.
  std::map<Slot, std::pair<Guard, Sources>> guarded_;
  Guard guard_;
  Sources any_parameter_ = 0;
  Sources any_symbol_ = 0;
  Sources shared_ = 0;
  Sources local_ = 0;
  bool changed_ = true;
};

}  // namespace

std::vector<GlobalAccess> find_accesses(const Code& code, const std::vector<Root>& roots) {
  std::vector<GlobalAccess> found = PointerFlow(code, roots, false).accesses();
  if (std::ranges::count(code.kernel.forms, Window::texture, &sass::MemoryForm::window) > 0)
    std::ranges::copy(PointerFlow(code, roots, true).accesses(), std::back_inserter(found));
  return found;
}

}  // namespace roofcast::execution
