#include "roofcast/execution/slice.hpp"

#include <algorithm>

#include "roofcast/sass/decode/driver_bank.hpp"

namespace roofcast::execution {
namespace {

/// Skipping less code than this changes a launch's work by little.
constexpr int costly_instructions = 64;
/// The wait of cuda::barrier, with its pauses that grow, has about half as many.
constexpr int longest_waiting_nodes = 32;

class Slicer {
 public:
  Slicer(const Code& code, const Goal& goal)
      : code_(code),
        goal_(goal),
        slice_{std::vector<std::vector<KeptEffect>>(code.nodes.size()), std::vector<bool>(code.nodes.size())},
        live_(code.nodes.size()),
        runs_(code.nodes.size()),
        orders_(!goal.stored.empty() || goal.prints) {}

  Slice run() {
    std::vector<int> waiting_loops;
    for (int node = 0; node < std::ssize(code_.nodes); ++node) {
      if (waits_on_shared_memory(node)) waiting_loops.push_back(node);
      if (is_wanted(node)) follow_exit(node);
      if (is_costly(node)) must_run(node);
    }
    while (std::exchange(changed_, false)) {
      for (int node = static_cast<int>(code_.nodes.size()); node-- > 0;) pass_back(node);
      for (const int node : reads_shared_ ? std::exchange(waiting_loops, {}) : std::vector<int>())
        follow_exit(node), changed_ = true;
    }
    for (std::vector<KeptEffect>& effects : slice_.effects) {
      std::ranges::reverse(effects);
      for (std::size_t i = 0; i < effects.size(); ++i) {
        slice_.demands.instructions += i == 0 || effects[i].instruction != effects[i - 1].instruction ? 1 : 0;
        note_demands(effects[i]);
      }
    }
    const bool has_opaque = std::ranges::any_of(code_.kernel.instructions, is_opaque);
    slice_.demands.executable &= !has_opaque || !(orders_ || reads_shared_);
    return std::move(slice_);
  }

  static bool is_opaque(const Instruction& instruction) {
    return instruction.opaque || !instruction.unmodelled.empty();
  }

 private:
  [[nodiscard]] bool is_wanted(int index) const {
    const FlowNode& node = code_.nodes[index];
    return node.endless || (goal_.branches == Goal::Branches::all && !code_.belongs_to_compiler[node.function]);
  }

  [[nodiscard]] bool is_costly(int index) const {
    const FlowNode& node = code_.nodes[index];
    const bool repeats = std::ranges::any_of(node.targets, [&](int target) { return target <= index; });
    return goal_.branches != Goal::Branches::none && !code_.belongs_to_compiler[node.function] && !node.doomed &&
           (repeats || node.end - node.begin >= costly_instructions);
  }

  /// Tells whether the node repeats a loop that reads one place in shared memory and writes none. Only another thread
  /// can end such a loop, and what follows it may depend on that thread's work.
  [[nodiscard]] bool waits_on_shared_memory(int index) const {
    const FlowNode& node = code_.nodes[index];
    const auto start =
        std::ranges::find_if(node.successors, [&](int next) { return next != function_end && next <= index; });
    if (start == node.successors.end() || index - *start > longest_waiting_nodes) return false;
    SlotSet written;
    std::vector<const WideEffect*> loads;
    for (const FlowNode& inside : std::span(code_.nodes).subspan(*start, index - *start + 1)) {
      for (const Instruction& instruction :
           std::span(code_.kernel.instructions).subspan(inside.begin, inside.end - inside.begin)) {
        for (const Effect& effect : instruction.effects) {
          code_.for_each_output(effect, [&](Slot slot) { written.set(slot); });
          const WideEffect* wide = code_.wide(effect);
          if (wide == nullptr || !wide->accesses_memory() || !code_.may_reach(*wide, Window::shared)) continue;
          if (wide->kind != WideEffect::Kind::load) return false;
          loads.push_back(wide);
        }
      }
    }
    const auto moves = [&](Slot slot) { return slot < max_variables && written[slot]; };
    return std::ranges::any_of(loads, [&](const WideEffect* load) { return std::ranges::none_of(load->in, moves); });
  }

  void set(bool& flag) { changed_ |= !std::exchange(flag, true); }

  void must_run(int index) {
    for (std::vector<int> open{index}; !open.empty();) {
      const int node = open.back();
      open.pop_back();
      if (runs_[node]) continue;
      runs_[node] = changed_ = true;
      for (const auto* deciders : {&code_.nodes[node].controllers, &code_.callers[code_.nodes[node].function]}) {
        for (const int decider : *deciders) slice_.follows_exit[decider] = true, open.push_back(decider);
      }
    }
  }

  void follow_exit(int node) {
    slice_.follows_exit[node] = true;
    must_run(node);
  }

  /// Tells whether it is needed whatever becomes of its results.
  [[nodiscard]] bool is_root(int instruction, const WideEffect& effect) const {
    using Kind = WideEffect::Kind;
    if (effect.kind == Kind::print) return goal_.prints;
    if (effect.kind == Kind::collective || effect.kind >= Kind::warp_sync) return false;
    if (effect.waits()) return orders_ || reads_shared_;
    if (effect.kind != Kind::store && orders_ && sees_other_blocks(code_, effect)) return true;
    if (effect.kind == Kind::load) return false;
    return (goal_.stored.contains(instruction) && code_.may_reach(effect, Window::generic)) ||
           (reads_shared_ && code_.may_reach(effect, Window::shared)) ||
           (reads_local_ && code_.may_reach(effect, Window::local));
  }

  void note_reads(const WideEffect& effect) {
    if (effect.kind == WideEffect::Kind::print) set(reads_local_);
    // A barrier that counts works only if all the others do.
    if (effect.kind == WideEffect::Kind::barrier) set(reads_shared_);
    if (!effect.accesses_memory() || effect.kind == WideEffect::Kind::store) return;
    if (code_.may_reach(effect, Window::shared)) set(reads_shared_);
    if (code_.may_reach(effect, Window::local)) set(reads_local_);
  }

  [[nodiscard]] SlotSet live_after(const FlowNode& node) const {
    SlotSet live;
    const auto add = [&](int next) { live |= next == function_end ? SlotSet() : live_[next]; };
    std::ranges::for_each(node.successors, add);
    for (const int callee : node.callees) add(code_.entries[callee]);
    for (const int caller : code_.callers[node.function]) {
      if (code_.last_of(node).exit == Exit::give_back) add(code_.nodes[caller].next);
    }
    return live;
  }

  void pass_back(int index) {
    const FlowNode& node = code_.nodes[index];
    if (node.doomed) return;
    SlotSet live = live_after(node);
    const auto read = [&](Slot slot) {
      if (slot < max_variables) live.set(slot);
    };
    if (const Instruction& last = code_.last_of(node); slice_.follows_exit[index] && last.exit != Exit::onward) {
      for (const Slot slot : {last.guard, last.condition, last.destination.low, last.destination.high}) read(slot);
    }

    std::vector<KeptEffect>& kept = slice_.effects[index];
    kept.clear();
    for (int at = node.end; at-- > node.begin;) {
      const Instruction& instruction = code_.kernel.instructions[at];
      bool any_needed = false;
      for (auto effect = instruction.effects.rbegin(); effect != instruction.effects.rend(); ++effect) {
        const WideEffect* wide = code_.wide(*effect);
        bool needed = wide != nullptr && is_root(at, *wide);
        code_.for_each_output(*effect, [&](Slot slot) { needed |= live[slot]; });
        const bool observed = wide != nullptr && is_observed(code_, goal_, at, *wide);
        // Lanes converge wherever they pass such a place, but need not come here for it.
        const bool converges = wide != nullptr && wide->kind >= WideEffect::Kind::warp_sync && runs_[index];
        if (!needed && !observed && !converges) continue;

        const bool replaces = effect->action != Action::move || instruction.guard == no_slot;
        code_.for_each_output(*effect, [&](Slot slot) { live[slot] = live[slot] && !replaces; });
        const std::span<const Slot> inputs = code_.inputs(*effect);
        std::ranges::for_each(needed || converges ? inputs : inputs.first(sass::address_inputs + 1), read);
        if (needed && wide != nullptr) note_reads(*wide);
        kept.push_back({at, &*effect, observed && !needed});
        any_needed = true;
      }
      if (any_needed) read(instruction.guard);
    }
    if (!kept.empty()) must_run(index);
    changed_ |= (live & ~live_[index]).any();
    live_[index] |= live;
  }

  void note_demands(const KeptEffect& kept) {
    Demands& demands = slice_.demands;
    demands.executable &= kept.effect->action != Action::unknown_value;
    for (const Slot slot : code_.inputs(*kept.effect)) {
      if (slot < max_variables) continue;
      const sass::Given& given = code_.kernel.givens[slot - max_variables];
      const bool points_there =
          given.bank == 0 && given.value == sass::constant_pointer_offset(code_.kernel.code.architecture);
      demands.constants |=
          given.kind == sass::Given::Kind::bank_word && (given.bank == sass::variable_bank || points_there);
      demands.parameters.add_input(code_.kernel, slot);
    }
    const WideEffect* wide = code_.wide(*kept.effect);
    demands.order_matters |= wide != nullptr && wide->kind == WideEffect::Kind::print;
    if (wide == nullptr || !wide->accesses_memory() || kept.address_only) return;
    const sass::MemoryForm& form = code_.kernel.forms[wide->form];
    demands.constants |= form.window == Window::constant && form.bank == sass::variable_bank;
    demands.parameters.add_load(code_.kernel, form, wide->in);
    if (!is_global(form) || wide->kind == WideEffect::Kind::store) return;
    demands.loads.insert(kept.instruction);

    demands.order_matters |=
        sees_other_blocks(code_, *wide) || (wide->kind == WideEffect::Kind::atomic && !form.commutes);
  }

  const Code& code_;
  const Goal& goal_;
  Slice slice_;
  std::vector<SlotSet> live_;  ///< These are live on entry to each node.
  std::vector<bool> runs_;
  bool orders_;  ///< The goal has results, which may depend on the order of threads.
  bool reads_shared_ = false;
  bool reads_local_ = false;
  bool changed_ = true;
};

}  // namespace

bool sees_other_blocks(const Code& code, const WideEffect& effect) {
  if (!effect.accesses_memory() || !code.may_reach(effect, Window::generic)) return false;
  const sass::MemoryForm& form = code.kernel.forms[effect.form];
  return effect.kind == WideEffect::Kind::atomic ? form.returns : form.access.bypasses_l1 && !form.access.asynchronous;
}

bool is_observed(const Code& code, const Goal& goal, int instruction, const WideEffect& effect) {
  const bool is_excepted =
      goal.unobserved.contains(instruction) && effect.accesses_memory() && !code.may_reach(effect, Window::shared);
  return effect.accesses_memory() && ((goal.all_addresses && !is_excepted) ||
                                      (goal.observed.contains(instruction) && code.may_reach(effect, Window::generic)));
}

Slice slice_for(const Code& code, const Goal& goal) { return Slicer(code, goal).run(); }

bool Executable::is_opaque() const { return std::ranges::any_of(code_->kernel.instructions, Slicer::is_opaque); }

}  // namespace roofcast::execution
