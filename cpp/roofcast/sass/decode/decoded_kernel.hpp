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

/// How control leaves an instruction.
enum class Exit : std::uint8_t { onward, branch, table, call, call_register, call_external, give_back, end };

struct Instruction {
  Operation operation;  ///< as far as the code alone tells
  Site site;
  u32 address = 0;
  std::vector<Effect> effects;  ///< after slicing, only those that reach an address or a branch

  Slot guard = no_slot;  ///< after slicing, no_slot also where the walk does not evaluate it
  bool guard_inverted = false;
  bool never = false;   ///< issued, but under @!PT
  int accesses = 0;     ///< the accesses that it records
  bool awaits = false;  ///< waits for bulk copies
  bool steers = false;  ///< it has an exit, an access or an effect that steers
  bool traps = false;
  bool yields = false;          ///< a loop around it lets the other lanes of its warp go on
  bool opaque = false;          ///< it changes memory in a way that its effects do not show
  std::string_view unmodelled;  ///< a warning, if what it does is not counted

  Exit exit = Exit::onward;
  Slot condition = no_slot;  ///< besides the guard
  Pair destination;          ///< of a jump or call through a register
  std::vector<int> targets;  ///< instructions
  std::string callee;
};

/// Instructions [begin, end) that are entered only at the first and left only at the last.
struct BasicBlock {
  int begin = 0;
  int end = 0;
  std::vector<int> evaluated;  ///< the instructions that the walk must look at
  SlotSet live;                ///< on entry: what later addresses and branches depend on
  SlotSet steering;            ///< those of them that branches depend on
};

/// A basic block's place in a function. Nodes are ordered so that only a loop's repetition leads backwards.
struct Node {
  int basic_block = 0;
  int next = -1;             ///< the node that follows if no branch is taken
  std::vector<int> targets;  ///< nodes; for a call, none
  int loop = -1;             ///< the loop that starts here
};

/// A register whose value passes from one iteration to the next, and the low word whose carries it takes, if any.
struct Carried {
  Slot slot = no_slot;
  Slot low_word = no_slot;
  bool outlives = false;     ///< addresses or branches after the loop depend on it
  bool is_sum = false;       ///< every iteration adds something to it, perhaps within limits
  bool is_real_sum = false;  ///< likewise as a float, as in t += dt
  bool conditional = false;  ///< some iterations may go past a place that writes it
  bool steers = false;
  Pair as_double{};  ///< the double that it is half of, if it is
};

/// Nodes [begin, end).
struct CodeLoop {
  int begin = 0;
  int end = 0;
  std::vector<Carried> carried{};
  std::set<int> inner_comparisons{};  ///< the numbers of those in it that no exit depends on
};

struct Function {
  int entry = 0;  ///< instruction
  std::vector<Node> nodes;
  std::vector<CodeLoop> loops;
};

struct DecodedKernel {
  KernelCode code;  ///< without its lines
  std::vector<Instruction> instructions;
  std::vector<MemoryForm> forms;
  std::vector<WideEffect> wide_effects;
  std::vector<Given> givens;
  Slot variable_count = 0;
  std::vector<int> comparisons;  ///< the instruction of each
  std::vector<BasicBlock> basic_blocks;
  std::vector<Function> functions;  ///< the kernel first
  std::set<std::string> assumptions;
  std::set<int> kept_stores;  ///< the forms of the global stores and atomics whose values a walk works out
  std::shared_ptr<const KernelCode> source;  ///< with its lines, if the walk loads from global memory

  /// The index of the function that starts at an instruction, or -1.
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

/// With every effect, and so with no slice and nothing known of its loops but their nodes.
DecodedKernel decode_for_execution(const KernelCode& code);

}  // namespace roofcast::sass
