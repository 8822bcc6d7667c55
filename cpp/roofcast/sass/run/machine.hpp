#pragma once

#include <map>
#include <span>

#include "roofcast/sampling/space.hpp"
#include "roofcast/sass/run/block_memory.hpp"
#include "roofcast/sass/run/tally.hpp"
#include "roofcast/sass/run/trace.hpp"
#include "roofcast/sass/run/world.hpp"

// A *machine* executes the effects of instructions for many *lanes* at once. Each *value* carries its *taint*: the
// axes and the data that it depends on. A real run gives a lane to each thread of one block, and leaves a *trace* of
// *events* and *accesses*, whose lane offsets are shared as *patterns*. A scouting run gives lanes to threads
// of many blocks or iterations, executes only what steers, and leaves a *tally*. The *world* is what all runs share.
namespace roofcast::sass {

using BlockIndex = sampling::Index;

/// A comparison as it ran in one iteration of a loop.
struct Comparison {
  const Effect* effect = nullptr;
  std::array<Value, 4> operands;  ///< (a, b), or the low and high words of each
  u32 relation = 0;
  Taint taint = 0;
  Mask mask;

  [[nodiscard]] bool is_real() const { return (relation & as_real) != 0; }
  /// Whether it varies along an axis, and may have gone into decisions of this taint.
  [[nodiscard]] bool feeds(Taint decisions, Taint axis) const {
    return (taint & axis) != 0 && (decisions & taint::comparison(effect->word)) != 0;
  }
};

/// The latest execution of a comparison or a decision that varies along some axis. It shows a scout what to look at.
struct Guide {
  bool decides = false;  ///< else it compares
  Taint taint = 0;
  Value left, right;  ///< of a comparison: the low words of its operands
  Mask mask;
  i64 basic_block_run = 0;
};

/// Which thread of which block a scout's lane is.
struct Seat {
  int thread = 0;
  BlockIndex block{};
};

/// The registers and memories of one block. It executes instructions for the threads it is given, and leaves the
/// flow of control to its caller.
class Machine {
 public:
  Machine(World& shared, int lane_count);

  void start(const BlockIndex& block);
  /// Starts a scouting run at the kernel's entry. With `whole_block`, the seats are all the threads of one block.
  void start_scouting(Tally& into, std::span<const Seat> seats, bool whole_block);
  /// Starts one where `host` is now, with the variables in `needed`. The seats' blocks are not read.
  void start_scouting(Tally& into, std::span<const Seat> seats, Machine& host, const SlotSet& needed);
  /// `kept` holds the variables that threads outside `mask` still need. Returns the threads that pass the guard.
  const Mask& execute(int index, const Mask& mask, const SlotSet& kept);
  /// Within a basic block, a register that all its threads wrote has only their taint. This adds that of the other
  /// lanes.
  void end_basic_block();
  Value& operator[](Slot slot) { return values_[slot]; }
  /// Forgets that values depended on a loop, once it has ended.
  void forget(Taint bits);

  /// Notes that a value of this taint has picked the threads `chosen` from those of `mask`.
  /// `exits` are the axes of the loops that it leaves.
  void note_decision(int instruction, Taint from, const Mask& chosen, const Mask& mask, Taint exits = 0);
  /// Scouts run on values that may be wrong, so only real runs warn or assume.
  void warn(std::string sentence);
  void assume(std::string sentence);

  World& world;
  const int lanes;
  LanePool pool;
  Mask all_threads;
  Trace trace;
  Tally* tally = nullptr;   ///< null in a real run
  Taint steering = 0;       ///< of the branches, and of the guards of accesses
  Taint addressing = 0;     ///< of the addresses
  Taint open_loops = 0;     ///< their axes
  Taint storing_loops = 0;  ///< those in which the block's memories have changed
  i64 memory_changes = 0;
  std::map<int, Guide> guides;          ///< by instruction, and after those by comparison
  std::vector<Comparison> comparisons;  ///< of values that vary in an open loop
  Effort effort_at_start = 0;

 private:
  /// The memory that an access goes to, which its first thread decides.
  struct Target {
    Space space = Space::global;
    int buffer = -1;
    u64 start = 0;  ///< the address of offset 0
  };

  /// The last pattern that some registers gave, as unrolled code uses them again with other offsets.
  struct Remembered {
    std::array<u64, 4> key{};  ///< the two registers, the shift and the width
    Mask mask;
    int pattern = 0;
  };

  // machine.cpp
  Value given_value(const Given& given);
  void reset();
  void exchange_alone(const Effect& effect);
  void mark_exchanged(const Effect& effect, const Mask& mask);
  void note_sleep(const Effect& effect, const Mask& mask, int instruction);
  [[nodiscard]] Taint taint_of(const Effect& effect) const;
  void run(const Effect& effect, const Mask& mask);
  void compute(const Effect& effect, const Mask& mask);
  void note_comparison(const Effect& effect, const Mask& mask);
  void count_threads(const Effect& effect, const Mask& mask);
  void count_values(const Effect& effect, const Mask& mask, int instruction);

  // machine_scouting.cpp
  void seat(Tally& into, std::span<const Seat> seats);
  void tally_comparison(const Effect& effect, const Mask& mask);

  // machine_memory.cpp
  [[nodiscard]] u64 address(const Effect& effect, int thread) const;
  Target target_of(const Effect& effect, const Mask& mask);
  [[nodiscard]] i64 offset(const Effect& effect, const Target& target, int thread) const;
  void fill_offsets(const Effect& effect, const Target& target, const Mask& mask);
  Placement place(const Effect& effect, const Target& target, const Mask& mask);
  [[nodiscard]] bool has_one_address(const Effect& effect) const;
  void record_access(const Effect& effect, const Mask& mask);
  void check_reach(const TracedAccess& access);
  void load(const Effect& effect, const Mask& mask);
  void store(const Effect& effect, const Mask& mask);
  void take_tickets(const Effect& effect, const Mask& mask);

  // machine_copies.cpp
  void size_bulk_copy(const Effect& effect, const Mask& mask, TracedAccess& access);
  void read_tile_stride(const Effect& effect, const Mask& mask);
  void follow_barrier(const Effect& effect, const Mask& mask);

  std::vector<Value> values_;
  std::vector<std::pair<Slot, Taint>> waiting_taints_;  ///< of the lanes that are not in the current basic block
  BlockIndex block_{};
  std::span<const Seat> seats_;     ///< of a scouting run
  const Machine* host_ = nullptr;   ///< whose memories it reads, if it started there
  bool lanes_unrelated_ = false;    ///< they are not the threads of one block, so they cannot exchange values
  std::vector<int> first_buffers_;  ///< by form, in this block
  Mask guarded_;
  BlockMemory shared_;
  BlockMemory local_;
  Pattern offsets_;
  std::array<Remembered, 8> remembered_;
  std::size_t next_remembered_ = 0;

  i64 bulk_copies_ = 0;
  std::map<u32, i64> last_copy_on_barrier_;
  u32 expected_bytes_ = 0;
  std::vector<std::size_t> unsized_copies_;  ///< the accesses that share expected_bytes_
};

}  // namespace roofcast::sass
