#pragma once

#include <cstdint>
#include <vector>

#include "roofcast/description/plan/setting.hpp"
#include "roofcast/description/plan/symbols.hpp"
#include "roofcast/workload/workload.hpp"

namespace roofcast::description {

/// One configuration may make so many statements and atoms once its loops are unrolled.
inline constexpr int max_unrolled_size = 20000;

// Loads take the tokens below these in turn.
inline constexpr Token result_token = token_count - 3;  ///< The next instruction awaits slow arithmetic by it.
inline constexpr Token copy_token = token_count - 2;
inline constexpr Token warp_group_token = token_count - 1;

/// Holds a load, store or atomic as it is written.
struct Reference {
  Access access;  ///< It lacks its placements and steps.
  int slot = 0;
  Linear address;           ///< It counts bytes.
  std::int64_t pieces = 1;  ///< They lie side by side, and each has access.width_bytes.
  int lanes = warp_size;    ///< The first so many lanes of each warp give an address.
  std::int64_t array_bytes = 0;
  int widest_bytes = 16;     ///< The array's alignment allows no more.
  bool restricted = false;   ///< If set, no other array overlaps this one.
  bool own_address = false;  ///< With __ldg, the compiler cannot add a constant offset within the instruction.
  int named_registers = 0;   ///< A load goes straight into a variable of this size.
  std::size_t offset = 0;
};

struct Condition {
  Linear form;
  bool negated = false;
};

/// Threads go on where all the conditions hold, and the parent's too.
struct Guard {
  int parent = -1;
  int loop = -1;  ///< This is the innermost loop that encloses it.
  Dependence depends = 0;
  std::vector<Condition> conditions;
};

/// An action is an instruction, a dependent chain of `operation.count` of them, or a nested loop.
struct Action {
  Operation operation;
  float lanes = 1;        ///< It counts independent copies, as for the elements of a vector.
  Dependence varies = 0;  ///< It must be done anew in each iteration of these loops.
  Dependence serial = 0;  ///< It accumulates through these loops.
  int guard = -1;
  int reference = -1;
  int loop = -1;
  int tile_registers = 1;  ///< One instruction accumulates into so many, so they spill together.
  int held_registers = 0;  ///< The variables in scope hold so many.
};

struct PlannedLoop {
  int parent = -1;
  int depth = 0;
  std::int32_t counter = 0;  ///< This is the counter's atom.
  Linear distance;           ///< A thread makes ceil(distance / step) trips.
  std::int64_t step = 1;
  std::int64_t run = 1;   ///< So many iterations become one basic block.
  bool straight = false;  ///< If set, all of them do.
  bool rolled = false;    ///< If set, the loop keeps its counter and its branch.
  std::vector<Action> body;
};

/// A plan is what a compiler would make of one configuration, before it orders the instructions. It holds for every
/// block.
struct Plan {
  Symbols symbols;
  std::vector<Action> body;
  std::vector<PlannedLoop> loops;
  std::vector<Reference> references;
  std::vector<Guard> guards;
  std::int64_t array_frame_bytes = 0;  ///< They are in local memory, and spills lie after them.
  Workload workload;                   ///< It lacks its classes and registers.
};

Plan make_plan(const Program& program, const Setting& setting);

/// Returns whether the compiler must keep the load after the store.
bool may_alias(const Reference& store, const Reference& load);

/// Returns the widest access, up to `most` bytes, that the address is known to be aligned for.
int alignment_bytes(const Symbols& symbols, const Linear& address, int most);

}  // namespace roofcast::description
