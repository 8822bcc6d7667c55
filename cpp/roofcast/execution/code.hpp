#pragma once

#include <algorithm>
#include <utility>

#include "roofcast/execution/executable.hpp"
#include "roofcast/sass/decode/decoded_kernel.hpp"

namespace roofcast::execution {

using sass::Action;
using sass::Effect;
using sass::Exit;
using sass::i32;
using sass::i64;
using sass::Instruction;
using sass::max_variables;
using sass::no_slot;
using sass::Slot;
using sass::SlotSet;
using sass::u32;
using sass::u64;
using sass::WideEffect;
using sass::Window;

inline bool is_global(const sass::MemoryForm& form) {
  return form.window == Window::generic || form.window == Window::texture;
}

/// Stands for the end of a function among its nodes.
inline constexpr int function_end = -1;

/// A node is a basic block's place in a function. The nodes of all functions are numbered together, in the order of a
/// walk.
struct FlowNode {
  int function = 0;
  int begin = 0;  ///< This and `end` number instructions.
  int end = 0;
  int next = function_end;  ///< Control goes here if the exit is not taken.
  std::vector<int> targets{};
  std::vector<int> callees{};
  /// Control can go to these within the function. Certain traps are left out, since a failed assertion decides nothing.
  std::vector<int> successors{};
  int post_dominator = function_end;  ///< This is the first node that all ways from here pass.
  std::vector<int> controllers{};     ///< The branches of these nodes decide whether this one runs.
  bool doomed = false;                ///< All ways from here end in a trap.
  bool endless = false;               ///< No way from here ends.
};

struct Code {
  explicit Code(const KernelCode& listing);

  [[nodiscard]] const Instruction& last_of(const FlowNode& node) const { return kernel.instructions[node.end - 1]; }
  [[nodiscard]] const WideEffect* wide(const Effect& effect) const {
    return effect.action == Action::wide ? &kernel.wide_effects[effect.word] : nullptr;
  }
  [[nodiscard]] std::span<const Slot> inputs(const Effect& effect) const {
    return effect.action == Action::wide ? wide(effect)->in : std::span(effect.in).first(effect.input_count);
  }
  template <class Visit>
  void for_each_output(const Effect& effect, const Visit& visit) const {
    if (effect.action == Action::wide) {
      for (const Slot slot : wide(effect)->out) visit(slot);
    }
    for (const Slot slot : {effect.out.low, effect.out.high}) {
      if (slot != no_slot) visit(slot);
    }
  }
  /// Tells whether a memory effect may reach that memory. For global memory, the window is the generic one.
  [[nodiscard]] bool may_reach(const WideEffect& effect, Window window) const {
    const sass::MemoryForm& form = kernel.forms[effect.form];
    const bool anywhere = form.window == Window::generic && !form.only_global;
    return (is_global(form) ? Window::generic : form.window) == window ||
           (anywhere && (window == Window::shared || window == Window::local));
  }

  sass::DecodedKernel kernel;
  std::vector<FlowNode> nodes;
  std::vector<int> entries;               ///< Each function starts at its node here.
  std::vector<std::vector<int>> callers;  ///< This and the next are indexed by function.
  std::vector<bool> belongs_to_compiler;  ///< Marks subroutines such as the slow path of a division.
};

/// Finds the accesses to global memory, with the roots that each follows.
std::vector<GlobalAccess> find_accesses(const Code& code, const std::vector<Root>& roots);

/// Returns the type of what an instruction stores, as far as the arithmetic that made it shows.
std::optional<sass::Element> stored_element(const Code& code, int instruction, const WideEffect& store);

}  // namespace roofcast::execution
