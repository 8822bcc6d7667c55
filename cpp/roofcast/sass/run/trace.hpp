#pragma once

#include <vector>

#include "roofcast/sass/decode/decoded_kernel.hpp"
#include "roofcast/sass/run/patterns.hpp"
#include "roofcast/sass/run/taint.hpp"

namespace roofcast::sass {

/// A basic block is followed by the notes on its instructions, in their order.
struct Event {
  enum class Kind : std::uint8_t { basic_block, guard_note, wait_note, values_note, sleep_note, loop_start, loop_end };
  Kind kind = Kind::basic_block;
  bool taken = false;  ///< The basic block ends in a jump.
  i32 index = 0;       ///< Numbers the basic block, or the instruction that a note is on.
  u32 warps = 0;
  /// Counts the active lanes per warp. For a wait it counts the bulk copies that may stay outstanding, for a match the
  /// values per warp, and for a sleep nanoseconds.
  float amount = 0;
  double times = 1;  ///< Counts executions, over all the summarised loops around it.
};

/// An SM has four schedulers and one load-store unit.
inline constexpr int issue_slots_per_request = 4;

struct Extent {
  i64 begin = 0;
  i64 end = 0;

  [[nodiscard]] i64 bytes() const { return end - begin; }
};

/// Describes the executions of one memory instruction that a place in the trace stands for.
struct TracedAccess {
  i32 form = 0;
  Space space = Space::global;
  int buffer = -1;
  int width_bytes = 0;
  Taint taint = 0;  ///< The address has this taint.
  Placement first{};
  float threads = 0;  ///< This is a mean.
  double times = 1;
  std::vector<Placement> samples{};
  std::vector<i64> strides_bytes{};  ///< The innermost loop comes first.
  Extent scatter{};
  /// A loop moves all its threads together, by no chance, and its stride is only their mean.
  bool wanders = false;

  [[nodiscard]] bool active() const { return first.pattern != Patterns::idle; }
  [[nodiscard]] bool cached() const { return space == Space::global || space == Space::texture; }
};

/// Records one execution of a global or texture access, as it ran.
struct Execution {
  i32 form = 0;
  int buffer = -1;
  Placement placement{};
  i64 basic_block_run = 0;  ///< Those in one run of a basic block share this number.
};

/// Says how far the size of a part of a trace can be trusted.
struct Doubt {
  double variance = 0;      ///< It arises where iterations were sampled.
  double guessed_size = 0;  ///< This is the size of the loops whose trips follow from values that nobody stated.
  Taint guesses = 0;        ///< Those values have these sources.
  /// This branch may lead to much work, in iterations that were not seen.
  const Instruction* unreached = nullptr;
  bool unread_data = false;  ///< Trip counts follow a real array, of which only a part could be looked at.

  /// Adds that of a part which stands for `weight` like itself.
  void add(const Doubt& part, double weight) {
    variance += weight * weight * part.variance;
    guessed_size += weight * part.guessed_size;
    guesses |= part.guesses;
    unread_data |= part.unread_data;
    if (unreached == nullptr) unreached = part.unreached;
  }
};

/// A trace records what a block did. Every memory instruction of every basic block has its accesses, in order.
struct Trace {
  std::vector<Event> events;
  std::vector<TracedAccess> accesses;
  /// Only the first ones are kept, and summaries of loops leave them as they are.
  std::vector<Execution> executions;
  i64 basic_block_runs = 0;
  Taint counter_axes = 0;  ///< The counter from which the block last drew a ticket moves along these.
  Doubt doubt;

  struct Position {
    std::size_t event = 0;
    std::size_t access = 0;
  };
  [[nodiscard]] Position end() const { return {events.size(), accesses.size()}; }

  /// Measures the work between two positions: warp instructions, plus the sectors that global accesses fill, plus the
  /// nanoseconds slept.
  [[nodiscard]] double size(const DecodedKernel& kernel, Position from, Position to) const;
  /// Counts over all the warps.
  [[nodiscard]] double access_count(const Patterns& patterns, Position from, Position to) const;
  /// A sample is judged by this: the size, in which the few accesses would be lost, plus their requests.
  [[nodiscard]] double measure(const DecodedKernel& kernel, const Patterns& patterns, Position from, Position to) const;
  /// The result is equal for two parts whose warps took the same paths.
  [[nodiscard]] u64 shape(const Patterns& patterns, Position from, Position to) const;
};

}  // namespace roofcast::sass
