#include <algorithm>
#include <map>

#include "roofcast/sass/decode/passes.hpp"

namespace roofcast::sass {
namespace {

void mark_live(SlotSet& live, Slot slot) {
  if (slot < max_variables) live.set(slot);
}

bool is_live(const SlotSet& live, Slot slot) { return slot < max_variables && live[slot]; }

/// Returns the memories whose contents the walk keeps, and that an effect may reach.
SlotSet memories_of(const DecodedKernel& kernel, const Effect& effect) {
  SlotSet memories;
  const MemoryForm& form = kernel.forms[effect.form];
  const bool anywhere = form.window == Window::generic && !form.only_global;
  memories[shared_memory_slot] = anywhere || form.window == Window::shared;
  memories[local_memory_slot] = anywhere || form.window == Window::local;
  const bool reads = effect.action == Action::load || (effect.action == Action::ticket && form.returns);
  memories[global_memory_slot] = form.window == Window::generic && (reads || kernel.kept_stores.contains(effect.form));
  return memories;
}

/// Says what a slice is taken for.
enum class Aim : std::uint8_t { addresses_and_branches, branches, loop_exits };

/// Tracks what is needed, going backwards through a basic block. A register that is only read under one guard is not
/// needed before a write under that guard; without this, a predicated load would keep the register's last use alive.
class Needs {
 public:
  Needs(const DecodedKernel& kernel, const SlotSet& after, Aim aim) : live(after), kernel_(kernel), aim_(aim) {}

  /// Calls `keep(effect, replaces)` for the instruction's needed effects, last first. Tells whether it is needed at
  /// all. What decides its own exit is needed only with `for_exit`.
  template <class Keep>
  bool pass_back(Instruction& instruction, const Keep& keep, bool for_exit = true) {
    const Guard guard{instruction.guard, instruction.guard_inverted};
    bool needed = for_exit && instruction.exit != Exit::onward;
    for (const Slot slot : {instruction.condition, instruction.destination.low, instruction.destination.high})
      read(for_exit ? slot : no_slot, {});
    for (auto effect = instruction.effects.rbegin(); effect != instruction.effects.rend(); ++effect) {
      if (!is_needed(*effect)) continue;
      needed = true;
      const bool replaces = write(effect->out.low, effect->action == Action::move ? guard : Guard{});
      write(effect->out.high, {});
      if (effect->action == Action::access && aim_ == Aim::branches) {
        read(effect->in[address_inputs], guard);
      } else {
        for (int i = 0; i < effect->input_count; ++i) read(effect->in[i], guard);
      }
      if (effect->action == Action::load || effect->action == Action::shared_atomic || effect->action == Action::ticket)
        live |= memories_of(kernel_, *effect);
      keep(*effect, replaces);
    }
    if (needed) read(instruction.guard, {});
    return needed;
  }

  SlotSet live;

 private:
  struct Guard {
    Slot slot = no_slot;
    bool inverted = false;

    bool operator==(const Guard&) const = default;
  };

  [[nodiscard]] bool is_needed(const Effect& effect) const {
    if (effect.action == Action::access) return aim_ != Aim::loop_exits;
    if (effect.action >= Action::expect_bytes) return aim_ == Aim::addresses_and_branches;
    const bool writes_memory = effect.action == Action::store || effect.action == Action::shared_atomic ||
                               (effect.action == Action::ticket && kernel_.kept_stores.contains(effect.form));
    return is_live(live, effect.out.low) || is_live(live, effect.out.high) ||
           (writes_memory && (live & memories_of(kernel_, effect)).any());
  }

  void read(Slot slot, const Guard& guard) {
    if (slot >= max_variables) return;
    if (!live[slot] && guard.slot != no_slot) only_under_[slot] = guard;
    if (const auto limit = only_under_.find(slot); limit != only_under_.end() && limit->second != guard)
      only_under_.erase(limit);
    live.set(slot);
  }

  /// Tells whether nothing needs the value from before.
  bool write(Slot slot, const Guard& guard) {
    if (slot == no_slot) return true;
    std::erase_if(only_under_, [&](const auto& entry) { return entry.second.slot == slot; });
    const auto limit = only_under_.find(slot);
    if (guard.slot == no_slot || (limit != only_under_.end() && limit->second == guard)) {
      only_under_.erase(slot);
      live.reset(slot);
      return true;
    }
    if (limit == only_under_.end() && guard.slot != slot) only_under_[slot] = {guard.slot, !guard.inverted};
    return false;
  }

  const DecodedKernel& kernel_;
  Aim aim_;
  std::map<Slot, Guard> only_under_;
};

/// Finds where control can go after each basic block, into callees and back to every place that calls them.
std::vector<std::set<int>> successors_with_calls(const DecodedKernel& kernel) {
  std::vector<std::set<int>> successors(kernel.basic_blocks.size()), returns(kernel.functions.size());
  for (const Function& function : kernel.functions) {
    for (const Node& node : function.nodes) {
      const Instruction& last = kernel.last_of(node);
      std::set<int>& next = successors[node.basic_block];
      for (const int target : node.targets) next.insert(function.nodes[target].basic_block);
      if (node.next >= 0) next.insert(function.nodes[node.next].basic_block);
      for (std::size_t i = 0; i < kernel.functions.size(); ++i) {
        const Function& callee = kernel.functions[i];
        if (last.exit == Exit::call ? callee.entry != last.targets[0] : last.exit != Exit::call_register || i == 0)
          continue;
        next.insert(callee.nodes[0].basic_block);
        if (node.next >= 0) returns[i].insert(function.nodes[node.next].basic_block);
      }
    }
  }
  for (std::size_t i = 0; i < kernel.functions.size(); ++i) {
    for (const Node& node : kernel.functions[i].nodes) {
      if (kernel.last_of(node).exit == Exit::give_back)
        successors[node.basic_block].insert(returns[i].begin(), returns[i].end());
    }
  }
  return successors;
}

/// Keeps the needed effects. A guard that only decides how many lanes work is kept where its value is there anyway.
void prune(DecodedKernel& kernel, BasicBlock& basic_block, const SlotSet& live_after) {
  Needs needs(kernel, live_after, Aim::addresses_and_branches);
  std::vector<std::vector<Effect>> kept(basic_block.end - basic_block.begin);
  for (int i = basic_block.end; i-- > basic_block.begin;) {
    needs.pass_back(kernel.instructions[i], [&](const Effect& effect, bool replaces) {
      kept[i - basic_block.begin].emplace_back(effect).replaces = replaces;
    });
  }
  SlotSet known = needs.live;
  for (int i = basic_block.begin; i < basic_block.end; ++i) {
    Instruction& instruction = kernel.instructions[i];
    if (!is_live(known, instruction.guard)) instruction.guard = no_slot;
    for (const Effect& effect : instruction.effects) {
      if (effect.action == Action::move) known.reset(effect.out.low);
    }
    instruction.effects = {kept[i - basic_block.begin].rbegin(), kept[i - basic_block.begin].rend()};
    for (const Effect& effect : instruction.effects) mark_live(known, effect.out.low);
    if (!instruction.effects.empty() || instruction.guard != no_slot || instruction.exit != Exit::onward)
      basic_block.evaluated.push_back(i);
  }
}

void mark_steering(DecodedKernel& kernel, const BasicBlock& basic_block, const SlotSet& steering_after) {
  Needs needs(kernel, steering_after, Aim::branches);
  for (int i = basic_block.end; i-- > basic_block.begin;) {
    Instruction& instruction = kernel.instructions[i];
    instruction.steers = needs.pass_back(instruction, [](Effect& effect, bool) { effect.steers = true; });
  }
}

/// Fills one set of each basic block with what is needed on entry, and returns what is needed after each.
std::vector<SlotSet> find_needs(DecodedKernel& kernel, const std::vector<std::set<int>>& successors, Aim aim) {
  const auto on_entry = aim == Aim::branches ? &BasicBlock::steering : &BasicBlock::live;
  std::vector<SlotSet> after(kernel.basic_blocks.size());
  for (bool changed = true; changed;) {
    changed = false;
    for (std::size_t index = kernel.basic_blocks.size(); index-- > 0;) {
      BasicBlock& basic_block = kernel.basic_blocks[index];
      for (const int next : successors[index]) after[index] |= kernel.basic_blocks[next].*on_entry;
      Needs needs(kernel, after[index], aim);
      for (int i = basic_block.end; i-- > basic_block.begin;)
        needs.pass_back(kernel.instructions[i], [](Effect&, bool) {});
      changed |= (needs.live & ~(basic_block.*on_entry)).any();
      basic_block.*on_entry |= needs.live;
    }
  }
  return after;
}

/// Slices a loop from its exits, and notes its comparisons that lie outside that slice.
void find_inner_comparisons(DecodedKernel& kernel, const Function& function, CodeLoop& loop) {
  std::vector<SlotSet> on_entry(loop.end - loop.begin);
  std::set<int> ending;
  const auto note = [&](const Effect& effect, bool) {
    if (effect.action == Action::compare) ending.insert(effect.word);
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (int index = loop.end; index-- > loop.begin;) {
      const Node& node = function.nodes[index];
      const Exit exit = kernel.last_of(node).exit;
      bool leaves = exit == Exit::end || exit == Exit::give_back;
      SlotSet after;
      const auto follow = [&](int next) {
        if (next >= loop.begin && next < loop.end) {
          after |= on_entry[next - loop.begin];
        } else {
          leaves |= next >= 0;
        }
      };
      follow(node.next);
      std::ranges::for_each(node.targets, follow);
      // The result may follow from any argument.
      if (exit == Exit::call || exit == Exit::call_register) after.set();
      Needs needs(kernel, after, Aim::loop_exits);
      const BasicBlock& basic_block = kernel.basic_blocks[node.basic_block];
      for (int i = basic_block.end; i-- > basic_block.begin;) needs.pass_back(kernel.instructions[i], note, leaves);
      changed |= (needs.live & ~on_entry[index - loop.begin]).any();
      on_entry[index - loop.begin] |= needs.live;
    }
  }
  for_each_effect(kernel, function, loop.begin, loop.end, [&](const Effect& effect) {
    if (effect.action == Action::compare && !ending.contains(effect.word)) loop.inner_comparisons.insert(effect.word);
  });
}

}  // namespace

void slice(DecodedKernel& kernel) {
  const auto successors = successors_with_calls(kernel);
  const std::vector<SlotSet> live = find_needs(kernel, successors, Aim::addresses_and_branches);
  for (std::size_t index = 0; index < live.size(); ++index) prune(kernel, kernel.basic_blocks[index], live[index]);
  const std::vector<SlotSet> steering = find_needs(kernel, successors, Aim::branches);
  for (std::size_t index = 0; index < live.size(); ++index)
    mark_steering(kernel, kernel.basic_blocks[index], steering[index]);
  for (int index = 0; index < std::ssize(kernel.instructions); ++index) {
    for (Effect& effect : kernel.instructions[index].effects) {
      if (effect.action != Action::compare) continue;
      effect.word = static_cast<int>(kernel.comparisons.size());
      kernel.comparisons.push_back(index);
    }
  }
  for (Function& function : kernel.functions) {
    for (CodeLoop& loop : function.loops) find_inner_comparisons(kernel, function, loop);
  }
}

}  // namespace roofcast::sass
