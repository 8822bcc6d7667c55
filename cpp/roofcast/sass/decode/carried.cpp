#include <algorithm>

#include "roofcast/sass/decode/passes.hpp"

namespace roofcast::sass {
namespace {

template <class Visit>
void for_each_effect(const DecodedKernel& kernel, const Function& function, int begin, int end, const Visit& visit) {
  for (int node = begin; node < end; ++node) {
    for (const int index : kernel.stretches[function.nodes[node].stretch].evaluated) {
      for (const Effect& effect : kernel.instructions[index].effects) visit(effect);
    }
  }
}

SlotSet written_in(const DecodedKernel& kernel, const Function& function, int begin, int end) {
  SlotSet written;
  for_each_effect(kernel, function, begin, end, [&](const Effect& effect) {
    if (effect.action == Action::move) written.set(effect.out.low);
  });
  return written;
}

SlotSet live_after(const DecodedKernel& kernel, const Function& function, const CodeLoop& loop) {
  SlotSet live;
  const auto add = [&](int node) {
    if (node >= loop.end) live |= kernel.stretches[function.nodes[node].stretch].live;
  };
  for (int node = loop.begin; node < loop.end; ++node) {
    add(function.nodes[node].next);
    for (const int target : function.nodes[node].targets) add(target);
  }
  return live;
}

/// Which carried register a value is the sum of, and whose overflow has gone into it.
struct Lineage {
  Slot root = no_slot;
  Slot carries_of = no_slot;
};

/// Follows linear effects through one iteration. The halves of a 64-bit counter need not be neighbours, so they are
/// known by this alone: the high result of an effect on the low half ends up in the high half.
std::vector<Lineage> trace_lineage(const DecodedKernel& kernel, const Function& function, const CodeLoop& loop) {
  std::vector<Lineage> lineage(kernel.variable_count);
  for (const Carried& carried : loop.carried) lineage[carried.slot].root = carried.slot;
  for_each_effect(kernel, function, loop.begin, loop.end, [&](const Effect& effect) {
    Lineage low, high;
    const bool follows =
        effect.action == Action::move || (effect.action == Action::compute && effect.curved_inputs == 0);
    for (int i = 0; follows && i < effect.input_count; ++i) {
      const Lineage input = effect.in[i] < max_variables ? lineage[effect.in[i]] : Lineage{};
      if (input.root != no_slot) (low.root == no_slot ? low : high).root = input.root;
      if (input.carries_of != no_slot) low.carries_of = input.carries_of;
    }
    high.carries_of = low.root == no_slot ? low.carries_of : low.root;
    if (effect.out.low != no_slot) lineage[effect.out.low] = low;
    if (effect.out.high != no_slot) lineage[effect.out.high] = high;
  });
  return lineage;
}

/// Whether a register's next value comes from itself by way of an integer addition.
bool is_summed(const DecodedKernel& kernel, const Function& function, const CodeLoop& loop, Slot slot) {
  SlotSet from_itself, added_to;
  from_itself.set(slot);
  for_each_effect(kernel, function, loop.begin, loop.end, [&](const Effect& effect) {
    const auto reads = [&](const SlotSet& slots) {
      return (effect.action == Action::move || effect.action == Action::compute) &&
             std::any_of(effect.in.begin(), effect.in.begin() + effect.input_count,
                         [&](Slot input) { return input < max_variables && slots[input]; });
    };
    const bool follows = reads(from_itself);
    const bool sum = reads(added_to) || (follows && effect.curved_inputs == 0 && effect.input_count > 1);
    if (effect.out.low == no_slot) return;
    from_itself[effect.out.low] = follows;
    added_to[effect.out.low] = sum;
    if (effect.out.high != no_slot) from_itself[effect.out.high] = added_to[effect.out.high] = false;
  });
  return added_to[slot];
}

}  // namespace

void find_carried(DecodedKernel& kernel) {
  SlotSet written_by_callees;
  for (std::size_t i = 1; i < kernel.functions.size(); ++i) {
    written_by_callees |=
        written_in(kernel, kernel.functions[i], 0, static_cast<int>(kernel.functions[i].nodes.size()));
  }
  const auto calls = [&](const Node& node) {
    return kernel.last_of(node).exit == Exit::call || kernel.last_of(node).exit == Exit::call_register;
  };
  for (Function& function : kernel.functions) {
    for (CodeLoop& loop : function.loops) {
      SlotSet carried = written_in(kernel, function, loop.begin, loop.end);
      if (std::any_of(function.nodes.begin() + loop.begin, function.nodes.begin() + loop.end, calls))
        carried |= written_by_callees;
      carried &= kernel.stretches[function.nodes[loop.begin].stretch].live;
      const SlotSet used_later = live_after(kernel, function, loop);
      for (Slot slot = 0; slot < kernel.variable_count; ++slot) {
        if (carried[slot])
          loop.carried.push_back({slot, no_slot, used_later[slot], is_summed(kernel, function, loop, slot)});
      }
      const std::vector<Lineage> lineage = trace_lineage(kernel, function, loop);
      for (Carried& each : loop.carried) {
        const Lineage& result = lineage[each.slot];
        if (result.root == each.slot && result.carries_of != each.slot) each.low_word = result.carries_of;
      }
    }
  }
}

}  // namespace roofcast::sass
