#pragma once

#include <map>
#include <span>

#include "roofcast/sampling/space.hpp"
#include "roofcast/sass/run/memories.hpp"
#include "roofcast/sass/run/tally.hpp"
#include "roofcast/sass/run/tracer.hpp"
#include "roofcast/sass/run/world.hpp"

// A *machine* executes the effects of instructions for many *lanes* at once, on its registers and its *memories*. Each
// *value* carries its *taint*: the axes and the data that it depends on. All else is left to a *listener*. A real run
// gives a lane to each thread of one block, and its *tracer* writes a *trace* of *events* and *accesses*, whose lane
// offsets are shared as *patterns*. A scout's run executes only what steers, and is heard by a *tally*. The *world* is
// what all runs share. docs/machine-code.md defines scout, census and seat.
namespace roofcast::sass {

using BlockIndex = sampling::Index;

/// Records a comparison as it ran in one iteration of a loop.
struct Comparison {
  const Effect* effect = nullptr;
  std::array<Value, 4> operands;  ///< They are (a, b), or the low and high words of each.
  u32 relation = 0;
  Taint taint = 0;
  Mask mask;

  [[nodiscard]] bool is_real() const { return (relation & as_real) != 0; }
  /// Tells whether it varies along an axis, and may have gone into decisions of this taint.
  [[nodiscard]] bool feeds(Taint decisions, Taint axis) const {
    return (taint & axis) != 0 && (decisions & taint::comparison(effect->word)) != 0;
  }
};

/// Says which thread of which block a scout's lane is.
struct Seat {
  int thread = 0;
  BlockIndex block{};
};

/// A machine holds the registers and memories of one block. It executes instructions for the threads it is given, and
/// leaves the flow of control to its caller.
class Machine {
 public:
  Machine(World& shared, int lane_count);

  /// Starts a real run of a block.
  void start(const BlockIndex& block, Tracer& into);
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
  const Value& operator[](Slot slot) const { return values_[slot]; }
  /// Forgets that values depended on a loop, once it has ended.
  void forget(Taint bits);

  [[nodiscard]] Listener& listener() const { return *listener_; }
  /// Returns the real run at which a scout has started, or null.
  [[nodiscard]] const Machine* host() const { return host_; }
  /// Loads read these memories, which are the host's if there is one.
  [[nodiscard]] const Memories& visible_memories() const { return host_ == nullptr ? memories : host_->memories; }
  /// Scouts run on values that may be wrong, so only real runs warn or assume.
  void warn(std::string sentence);
  void assume(std::string sentence);

  World& world;
  const int lanes;
  LanePool pool;
  Mask all_threads;
  Memories memories;
  Tracer* tracer = nullptr;  ///< It is null in a scout's run.
  Tally* tally = nullptr;    ///< It is null in a real run.
  Taint open_loops = 0;      ///< These are their axes.
  Taint storing_loops = 0;   ///< In these the block's memories have changed.
  i64 memory_changes = 0;
  std::vector<Comparison> comparisons;  ///< Their values vary in an open loop.
  Effort effort_at_start = 0;

 private:
  // These are in machine.cpp.
  Value given_value(const Given& given);
  void reset();
  void move(const Effect& effect, const Mask& active, bool for_all, Taint guard, const SlotSet& kept);
  void run(const Effect& effect, const Mask& mask);
  void compute(const Effect& effect, const Mask& mask);
  void compare(const Effect& effect, const Mask& mask);
  void exchange_alone(const Effect& effect);
  void count_threads(const Effect& effect, const Mask& mask);

  // This is in machine_scouting.cpp.
  void seat(Tally& into, std::span<const Seat> seats);

  // These are in machine_memory.cpp.
  void load(const Effect& effect, const Mask& mask);
  void store(const Effect& effect, const Mask& mask);
  void combine(const Effect& effect, const Mask& mask);
  void take_tickets(const Effect& effect, const Mask& mask);
  void read_tile_stride(const Effect& effect, const Mask& mask);
  void note_change();
  /// Returns the thread as which a lane reads the visible memories.
  [[nodiscard]] int thread_of(int lane) const { return host_ == nullptr ? lane : seats_[lane].thread; }

  Listener* listener_ = nullptr;
  std::vector<Value> values_;
  std::vector<std::pair<Slot, Taint>> waiting_taints_;  ///< They belong to the lanes outside the current basic block.
  BlockIndex block_{};
  std::span<const Seat> seats_;  ///< Only a scout has them.
  const Machine* host_ = nullptr;
  bool lanes_unrelated_ = false;    ///< They are not the threads of one block, so they cannot exchange values.
  std::map<Slot, u32> rounds_run_;  ///< Each atomic add has its count under the register that mirrors it.
  Mask guarded_;
  Pattern offsets_;
};

}  // namespace roofcast::sass
