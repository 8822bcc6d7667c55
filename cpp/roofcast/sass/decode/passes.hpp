#pragma once

#include <type_traits>

#include "roofcast/sass/decode/decoded_kernel.hpp"

// The passes over a kernel's instructions stand here in the order in which they run.
namespace roofcast::sass {

struct Program;

inline constexpr int max_loop_nesting = 64;

/// Makes the branches around the library's code for denormal, huge and non-finite operands unconditional, so that
/// the floating-point values of a kernel that divides or takes roots need not be computed. A division of
/// values that were never loaded keeps its branch, since indices are often zero, which takes the slow path too.
void skip_slow_paths(DecodedKernel& kernel);

/// Turns calls of the driver's functions, such as vprintf, into what they do in an execution.
void name_external_calls(DecodedKernel& kernel);

/// Sets Instruction::traps, for a walk, on the calls that report a failed assertion.
void mark_failed_assertions(DecodedKernel& kernel);

/// Fills MemoryForm::used_as.
void find_load_types(DecodedKernel& kernel);

/// Fills `basic_blocks` and `functions`.
void find_structure(DecodedKernel& kernel);

/// Drops the effects that reach no address and no branch, marks those that steer, and fills the basic blocks' sets
/// and CodeLoop::inner_comparisons.
void slice(DecodedKernel& kernel);

/// Fills CodeLoop::carried.
void find_carried(DecodedKernel& kernel);

/// Runs all the passes for a walk, and keeps the values of the global stores and atomics that have these forms.
Program decode_with_stores(const KernelCode& code, const std::set<int>& forms);

/// Visits the effects that the walk runs in a range of nodes, with their instruction if `visit` takes it.
template <class Visit>
void for_each_effect(const DecodedKernel& kernel, const Function& function, int begin, int end, const Visit& visit) {
  for (int node = begin; node < end; ++node) {
    for (const int index : kernel.basic_blocks[function.nodes[node].basic_block].evaluated) {
      for (const Effect& effect : kernel.instructions[index].effects) {
        if constexpr (std::is_invocable_v<Visit, const Effect&>) {
          visit(effect);
        } else {
          visit(effect, kernel.instructions[index]);
        }
      }
    }
  }
}

/// Tells whether control can pass to the next instruction.
inline bool falls_through(const Instruction& instruction) {
  const bool conditional = instruction.guard != no_slot || instruction.condition != no_slot;
  const Exit exit = instruction.exit;
  return conditional || !(exit == Exit::branch || exit == Exit::table || exit == Exit::give_back || exit == Exit::end);
}

}  // namespace roofcast::sass
