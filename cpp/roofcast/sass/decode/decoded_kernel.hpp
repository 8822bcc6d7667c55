#pragma once

#include <algorithm>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "roofcast/listing/kernel_code.hpp"
#include "roofcast/sass/decode/wide_effect.hpp"
#include "roofcast/workload/workload.hpp"

// Decoding turns machine code into what the walk runs: *instructions* with their *effects*, cut into *basic blocks* of
// straight code, which are the *nodes* of each function's graph, with the *loops* among them. The *slice* is the part
// of the effects that reaches an address or a branch; the rest is dropped.
namespace roofcast::sass {

/// A walk needs only addresses and branches, and assumes what other blocks do. An execution needs every result.
enum class Purpose : bool { walk, execution };

/// Says how control leaves an instruction.
enum class Exit : std::uint8_t { onward, branch, table, call, call_register, call_external, give_back, end };

struct Instruction {
  Operation operation;  ///< It holds only what the code alone tells.
  Site site;
  u32 address = 0;
  std::vector<Effect> effects;  ///< Slicing leaves only those that reach an address or a branch.

  Slot guard = no_slot;  ///< Slicing makes this no_slot where the walk does not evaluate it.
  bool guard_inverted = false;
  bool never = false;   ///< It is issued, but under @!PT.
  int accesses = 0;     ///< It records this many accesses.
  bool awaits = false;  ///< It waits for bulk copies.
  bool steers = false;  ///< It has an exit, an access or an effect that steers.
  bool traps = false;
  bool yields = false;          ///< A loop around it lets the other lanes of its warp go on.
  bool opaque = false;          ///< It changes memory in a way that its effects do not show.
  std::string_view unmodelled;  ///< Holds a warning if what it does is not counted.

  Exit exit = Exit::onward;
  Slot condition = no_slot;  ///< The exit needs this besides the guard.
  Pair destination;          ///< A jump or call through a register goes here.
  std::vector<int> targets;  ///< These number instructions.
  std::string callee;
};

/// The instructions [begin, end) are entered only at the first and left only at the last.
struct BasicBlock {
  int begin = 0;
  int end = 0;
  std::vector<int> evaluated;  ///< The walk must look at these instructions.
  SlotSet live;                ///< On entry, later addresses and branches depend on these.
  SlotSet steering;            ///< Of those, branches depend on these.
};

/// A node is a basic block's place in a function. Nodes are ordered so that only a loop's repetition leads backwards.
struct Node {
  int basic_block = 0;
  int next = -1;             ///< This node follows if no branch is taken.
  std::vector<int> targets;  ///< These number nodes. A call has none.
  int loop = -1;             ///< This loop starts here.
};

/// Names a register whose value passes from one iteration to the next, and the low word whose carries it takes, if any.
struct Carried {
  Slot slot = no_slot;
  Slot low_word = no_slot;
  bool outlives = false;     ///< Addresses or branches after the loop depend on it.
  bool is_sum = false;       ///< Every iteration adds something to it, perhaps within limits.
  bool is_real_sum = false;  ///< It is such a sum of floats, as in t += dt.
  bool conditional = false;  ///< Some iterations may go past a place that writes it.
  bool steers = false;
  Pair as_double{};  ///< It is half of this double, if of any.
};

/// A loop covers the nodes [begin, end).
struct CodeLoop {
  int begin = 0;
  int end = 0;
  std::vector<Carried> carried{};
  std::set<int> inner_comparisons{};  ///< No exit depends on the loop's comparisons with these numbers.
};

struct Function {
  int entry = 0;  ///< This numbers an instruction.
  std::vector<Node> nodes;
  std::vector<CodeLoop> loops;
};

struct DecodedKernel {
  KernelCode code;  ///< Its lines are left out.
  std::vector<Instruction> instructions;
  std::vector<MemoryForm> forms;
  std::vector<WideEffect> wide_effects;
  std::vector<Given> givens;
  Slot variable_count = 0;
  std::vector<int> comparisons;  ///< Holds the instruction of each.
  std::vector<BasicBlock> basic_blocks;
  std::vector<Function> functions;  ///< The kernel comes first.
  std::set<std::string> assumptions;
  std::set<int> kept_stores;  ///< A walk works out the values of the global stores and atomics with these forms.
  /// Keeps the code with its lines, if the walk loads from global memory.
  std::shared_ptr<const KernelCode> source;

  /// Returns the index of the function that starts at an instruction, or -1.
  [[nodiscard]] int function_at(int instruction) const {
    for (std::size_t i = 0; i < functions.size(); ++i) {
      if (functions[i].entry == instruction) return static_cast<int>(i);
    }
    return -1;
  }

  [[nodiscard]] int basic_block_of(int instruction) const {
    const auto ends_before = [&](const BasicBlock& basic_block) { return basic_block.end <= instruction; };
    return static_cast<int>(std::partition_point(basic_blocks.begin(), basic_blocks.end(), ends_before) -
                            basic_blocks.begin());
  }

  [[nodiscard]] const Instruction& last_of(const Node& node) const {
    return instructions[basic_blocks[node.basic_block].end - 1];
  }
};

/// Keeps every effect, so the result has no slice and knows nothing of its loops but their nodes.
DecodedKernel decode_for_execution(const KernelCode& code);

}  // namespace roofcast::sass
