#pragma once

#include <cstdint>
#include <vector>

#include "roofcast/description/plan/setting.hpp"
#include "roofcast/description/plan/symbols.hpp"
#include "roofcast/workload/workload.hpp"

namespace roofcast::description {

/// Statements and atoms that one configuration may make once its loops are unrolled.
inline constexpr int max_unrolled_size = 20000;

// Loads take the tokens below these in turn.
inline constexpr Token result_token = token_count - 3;  ///< of slow arithmetic, for the next instruction
inline constexpr Token copy_token = token_count - 2;
inline constexpr Token warp_group_token = token_count - 1;

/// A load, store or atomic as it is written.
struct Reference {
  Access access;  ///< without its placements and steps
  int slot = 0;
  Linear address;           ///< in bytes
  std::int64_t pieces = 1;  ///< of access.width_bytes each, side by side
  int lanes = warp_size;    ///< the first lanes of each warp, which give an address
  std::int64_t array_bytes = 0;
  int widest_bytes = 16;     ///< that the array's alignment allows
  bool restricted = false;   ///< no other array overlaps this one
  bool own_address = false;  ///< __ldg: the compiler cannot add a constant offset within the instruction
  int named_registers = 0;   ///< the size of the variable that a load goes straight into
  std::size_t offset = 0;
};

struct Condition {
  Linear form;
  bool negated = false;
};

/// Threads go on where all the conditions hold, and the parent's too.
struct Guard {
  int parent = -1;
  int loop = -1;  ///< the innermost that encloses it
  Dependence depends = 0;
  std::vector<Condition> conditions;
};

/// An instruction or a dependent chain of `operation.count` of them, or a nested loop.
struct Action {
  Operation operation;
  float lanes = 1;        ///< independent copies, as for the elements of a vector
  Dependence varies = 0;  ///< the loops in whose iterations it must be done anew
  Dependence serial = 0;  ///< the loops through which it accumulates
  int guard = -1;
  int reference = -1;
  int loop = -1;
  int tile_registers = 1;  ///< that one instruction accumulates into, and so spill together
  int held_registers = 0;  ///< by the variables in scope
};

struct PlannedLoop {
  int parent = -1;
  int depth = 0;
  std::int32_t counter = 0;  ///< its atom
  Linear distance;           ///< a thread makes ceil(distance / step) trips
  std::int64_t step = 1;
  std::int64_t run = 1;   ///< iterations that become one basic block
  bool straight = false;  ///< all of them do
  bool rolled = false;    ///< it keeps its counter and its branch
  std::vector<Action> body;
};

/// What a compiler would make of one configuration, before it orders the instructions. It holds for every block.
struct Plan {
  Symbols symbols;
  std::vector<Action> body;
  std::vector<PlannedLoop> loops;
  std::vector<Reference> references;
  std::vector<Guard> guards;
  std::int64_t array_frame_bytes = 0;  ///< of local memory; spills lie after it
  Workload workload;                   ///< without its classes and registers
};

Plan make_plan(const Program& program, const Setting& setting);

/// Whether the compiler must keep the load after the store.
bool may_alias(const Reference& store, const Reference& load);

/// The widest access, up to `most` bytes, that the address is known to be aligned for.
int alignment_bytes(const Symbols& symbols, const Linear& address, int most);

}  // namespace roofcast::description
