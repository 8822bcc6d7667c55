#include <algorithm>

#include "roofcast/sass/decode/passes.hpp"

namespace roofcast::sass {
namespace {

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
    if (node >= loop.end) live |= kernel.basic_blocks[function.nodes[node].basic_block].live;
  };
  for (int node = loop.begin; node < loop.end; ++node) {
    add(function.nodes[node].next);
    for (const int target : function.nodes[node].targets) add(target);
  }
  return live;
}

/// Says which carried register a value is the sum of, and whose overflow has gone into it.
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
        effect.action == Action::move || (effect.action == Action::compute && effect.non_affine_inputs == 0);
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

/// Tells whether a register's next value comes from itself by way of an integer addition.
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
    const bool sum = reads(added_to) || (follows && effect.non_affine_inputs == 0 && effect.input_count > 1);
    if (effect.out.low == no_slot) return;
    from_itself[effect.out.low] = follows;
    added_to[effect.out.low] = sum;
    if (effect.out.high != no_slot) from_itself[effect.out.high] = added_to[effect.out.high] = false;
  });
  return added_to[slot];
}

/// Tells whether a register's next value comes from itself by nothing but additions of floats.
bool is_summed_as_real(const DecodedKernel& kernel, const Function& function, const CodeLoop& loop, Slot slot) {
  SlotSet from_itself, bent;
  from_itself.set(slot);
  bool added = false;
  for_each_effect(kernel, function, loop.begin, loop.end, [&](const Effect& effect, const Instruction& instruction) {
    const std::string_view opcode = std::string_view(instruction.site.label).substr(0, 4);
    const int first_addend = opcode == "FADD" || opcode == "DADD" ? 0
                             : opcode == "FFMA"                   ? 2
                             : opcode == "DFMA"                   ? 4
                                                                  : -1;
    bool follows = false, bends = false;
    for (int i = 0; i < effect.input_count; ++i) {
      if (effect.in[i] >= max_variables || !from_itself[effect.in[i]]) continue;
      follows = true;
      bends |= bent[effect.in[i]] || (effect.action != Action::move && (first_addend < 0 || i < first_addend));
    }
    added |= follows && !bends && first_addend >= 0;
    for (const Slot out : {effect.out.low, effect.out.high}) {
      if (out == no_slot) continue;
      from_itself[out] = follows;
      bent[out] = bends;
    }
  });
  return added && from_itself[slot] && !bent[slot];
}

/// Pairs the carried registers that hold the two halves of one result of the FP64 pipe.
void find_doubles(const DecodedKernel& kernel, const Function& function, CodeLoop& loop) {
  // Each entry is twice the number of the result, plus 1 for its high half.
  std::vector<int> half_of(kernel.variable_count, -1);
  int halves = 0;
  for_each_effect(kernel, function, loop.begin, loop.end, [&](const Effect& effect, const Instruction& instruction) {
    const bool is_double = instruction.operation.pipe == Pipe::fp64 && effect.out.high != no_slot;
    const int moved = effect.action == Action::move && effect.in[0] < max_variables ? half_of[effect.in[0]] : -1;
    if (effect.out.low != no_slot) half_of[effect.out.low] = is_double ? halves++ : moved;
    if (effect.out.high != no_slot) half_of[effect.out.high] = is_double ? halves++ : -1;
  });
  for (Carried& low : loop.carried) {
    for (Carried& high : loop.carried) {
      if (half_of[low.slot] % 2 == 0 && half_of[high.slot] == half_of[low.slot] + 1)
        low.as_double = high.as_double = {low.slot, high.slot};
    }
  }
}

/// Finds what is written in the nodes that a branch within the loop can go past, and what is made from that after them.
SlotSet written_conditionally(const DecodedKernel& kernel, const Function& function, const CodeLoop& loop) {
  SlotSet written, derived;
  int passed_until = loop.begin;
  for (int node = loop.begin; node < loop.end; ++node) {
    if (node < passed_until) written |= written_in(kernel, function, node, node + 1);
    for_each_effect(kernel, function, node, node + 1, [&](const Effect& effect) {
      const bool follows =
          node < passed_until || std::any_of(
                                     effect.in.begin(), effect.in.begin() + effect.input_count,
                                     [&](Slot input) { return input < max_variables && derived[input]; });
      for (const Slot out : {effect.out.low, effect.out.high}) {
        if (out != no_slot) derived[out] = follows;
      }
    });
    for (const int target : function.nodes[node].targets) {
      if (target < loop.end) passed_until = std::max(passed_until, target == loop.begin ? loop.end : target);
    }
  }
  return written | derived;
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
      carried &= kernel.basic_blocks[function.nodes[loop.begin].basic_block].live;
      const SlotSet used_later = live_after(kernel, function, loop);
      const SlotSet conditional = written_conditionally(kernel, function, loop);
      for (Slot slot = 0; slot < kernel.variable_count; ++slot) {
        if (!carried[slot]) continue;
        loop.carried.push_back({slot, no_slot, used_later[slot], is_summed(kernel, function, loop, slot),
                                is_summed_as_real(kernel, function, loop, slot), conditional[slot],
                                kernel.basic_blocks[function.nodes[loop.begin].basic_block].steering[slot]});
      }
      find_doubles(kernel, function, loop);
      const std::vector<Lineage> lineage = trace_lineage(kernel, function, loop);
      for (Carried& each : loop.carried) {
        const Lineage& result = lineage[each.slot];
        if (result.root == each.slot && result.carries_of != each.slot) each.low_word = result.carries_of;
      }
    }
  }
}

}  // namespace roofcast::sass
