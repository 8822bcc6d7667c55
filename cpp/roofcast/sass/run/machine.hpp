#pragma once

#include <map>

#include "roofcast/sass/run/block_memory.hpp"
#include "roofcast/sass/run/trace.hpp"
#include "roofcast/sass/run/world.hpp"

namespace roofcast::sass {

using BlockIndex = std::array<i64, origin::grid_axes>;

/// A comparison as it ran in one iteration of a loop.
struct Comparison {
  const Effect* effect = nullptr;
  std::array<Value, 4> operands;  ///< (a, b), or the low and high words of each
  u32 relation = 0;
  Origin origin = 0;
  Mask mask;

  [[nodiscard]] bool is_real() const { return (relation & as_real) != 0; }
};

/// The registers and memories of one block. It executes instructions for the threads it is given, and leaves the
/// flow of control to its caller.
class Machine {
 public:
  explicit Machine(World& shared);

  void start(const BlockIndex& block);
  /// `kept` holds the variables that threads outside `mask` still need. Returns the threads that pass the guard.
  const Mask& execute(int index, const Mask& mask, const SlotSet& kept);
  Value& operator[](Slot slot) { return values_[slot]; }
  /// Forgets that values depended on a loop, once it has ended.
  void forget(Origin bits);

  World& world;
  Mask all_threads;
  Trace trace;
  Origin steering = 0;       ///< of the branches, and of the guards of accesses
  Origin addressing = 0;     ///< of the addresses
  Origin open_loops = 0;     ///< their axes
  Origin storing_loops = 0;  ///< those in which the block's memories have changed
  i64 memory_changes = 0;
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
  [[nodiscard]] Origin origin_of(const Effect& effect) const;
  void run(const Effect& effect, const Mask& mask);
  void compute(const Effect& effect, const Mask& mask);
  void note_comparison(const Effect& effect, const Mask& mask);
  void count_threads(const Effect& effect, const Mask& mask);
  void count_values(const Effect& effect, const Mask& mask, int instruction);

  // machine_memory.cpp
  [[nodiscard]] u64 address(const Effect& effect, int thread) const;
  Target target_of(const Effect& effect, const Mask& mask);
  [[nodiscard]] i64 offset(const Effect& effect, const Target& target, int thread) const;
  void fill_offsets(const Effect& effect, const Target& target, const Mask& mask);
  Placement place(const Effect& effect, const Target& target, const Mask& mask);
  [[nodiscard]] bool has_one_address(const Effect& effect) const;
  void touch(const Effect& effect, const Mask& mask);
  void check_reach(const Touch& touch);
  void load(const Effect& effect, const Mask& mask);
  void store(const Effect& effect, const Mask& mask);
  void take_tickets(const Effect& effect, const Mask& mask);

  // machine_copies.cpp
  void size_bulk_copy(const Effect& effect, const Mask& mask, Touch& touch);
  void read_tile_stride(const Effect& effect, const Mask& mask);
  void follow_barrier(const Effect& effect, const Mask& mask);

  std::vector<Value> values_;
  BlockIndex block_{};
  Mask guarded_;
  BlockMemory shared_;
  BlockMemory local_;
  Pattern offsets_;
  std::array<Remembered, 8> remembered_;
  std::size_t next_remembered_ = 0;

  i64 bulk_copies_ = 0;
  std::map<u32, i64> last_copy_on_barrier_;
  u32 expected_bytes_ = 0;
  std::vector<std::size_t> unsized_copies_;  ///< the touches that share expected_bytes_
};

}  // namespace roofcast::sass
