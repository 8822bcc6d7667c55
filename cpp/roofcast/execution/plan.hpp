#pragma once

#include <deque>

#include "roofcast/execution/slice.hpp"

namespace roofcast::execution {

struct Warp;
struct Operation;

/// A row holds a value's 32 lanes, and is named by its offset in bytes among a warp's rows.
using Row = std::uintptr_t;
inline constexpr Row row_bytes = warp_size * sizeof(u32);
/// The first two rows hold the lanes of the running path, and those of them that pass the guard, as words of all ones.
inline constexpr Row path_row = 0;
inline constexpr Row guard_row = row_bytes;
inline constexpr Row no_row = ~Row{0};

/// Returns the operation that comes next.
using Handler = const Operation* (*)(const Operation*, Warp&);

/// Holds the rows of a wide effect.
struct WideRows {
  const WideEffect* effect = nullptr;
  const sass::MemoryForm* form = nullptr;
  int instruction = 0;
  bool observed = false;
  bool all_take_part = true;
  bool has_extra = true;  ///< The second term of its address may be other than zero.
  std::vector<Row> in{};
  std::vector<Row> out{};
};

struct Operation {
  sass::WarpFunction lanewise = nullptr;  ///< If this is null, `handler` runs.
  Handler handler = nullptr;
  sass::LanePlaces at{};
  const WideRows* wide = nullptr;
  sass::LaneFunction exchange = nullptr;
  int guarded_operations = 0;  ///< This and `inverted` apply to a guard.
  bool inverted = false;
};

/// A run holds operations that follow each other, and says what happens after them.
struct Run {
  enum class End : std::uint8_t { onward, branch, table, call, call_register, leave, exit, wait };

  int first = 0;  ///< This and `last` number operations.
  int last = 0;
  End end = End::onward;
  /// Lanes take the end where both of these hold.
  Row guard = no_row;
  Row condition = no_row;
  bool guard_inverted = false;
  int next = function_end;  ///< This and `target` number runs.
  int target = function_end;
  Row destination = no_row;
  std::vector<std::pair<u32, int>> targets{};  ///< The key is the address that `destination` holds.
  const WideRows* wait = nullptr;
  int instructions = 1;
  int passed_instructions = 0;
  bool polls = false;   ///< It repeats a loop that may wait for another block.
  bool yields = false;  ///< It repeats a loop that may wait for other lanes.
  bool spins = false;   ///< It repeats a test of an mbarrier, which only another warp can change.
};

struct Plan {
  Plan(const Code& code, const Goal& goal);

  const Code& code;
  Demands demands;
  /// They are in the order of the nodes, so that the lowest goes first where paths have parted.
  std::vector<Run> runs;
  std::vector<Operation> operations;
  std::deque<WideRows> wide_rows;
  std::vector<std::pair<Row, const sass::Given*>> givens;
  Row rows_bytes = 0;
  bool has_local_memory = false;
  bool has_shared_memory = false;
};

}  // namespace roofcast::execution
