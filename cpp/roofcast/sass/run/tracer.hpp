#pragma once

#include <map>

#include "roofcast/sass/run/addresses.hpp"
#include "roofcast/sass/run/listener.hpp"
#include "roofcast/sass/run/trace.hpp"
#include "roofcast/sass/run/world.hpp"

namespace roofcast::sass {

/// A guide is the latest execution of a comparison or a decision that varies along some axis. It shows a scout what to
/// look at.
struct Guide {
  bool decides = false;  ///< Otherwise it compares.
  Taint taint = 0;
  Value left, right;  ///< These are the low words of a comparison's operands.
  Mask mask;
  i64 basic_block_run = 0;
};

/// Listens to a real run of one block, and writes its trace. It holds values, so its machine must outlive it.
class Tracer final : public Listener {
 public:
  explicit Tracer(const Machine& machine);

  /// Forgets the last block.
  void clear();

  void on_basic_block(Machine& machine, int basic_block, const Mask& mask) override;
  void on_instruction(Machine& machine, int instruction, const Mask& mask, const Mask& passing) override;
  void on_request(Machine& machine, int instruction, const Effect& effect, const Mask& mask) override;
  void on_result(Machine& machine, int instruction, const Effect& effect, const Mask& mask) override;
  void on_comparison(Machine& machine, const Effect& effect, const Mask& mask) override;
  void on_load(Machine& machine, const Addresses& at, const Mask& mask, Taint contents) override;
  void on_decision(Machine& machine, int instruction, Taint from, const Mask& chosen, const Mask& mask,
                   Taint exits) override;
  void on_exit(Machine& machine, const Mask& mask, const Mask& taken) override;
  void on_forget(Taint bits) override;

  /// Starts or stops adding to `bends` for a loop.
  void watch_bends(Taint axis, bool wanted) {
    bend_axes_ = wanted ? bend_axes_ | axis : bend_axes_ & ~axis;
    hears_results = bend_axes_ != 0;
  }

  Trace trace;
  Taint steering = 0;           ///< The branches and the guards of accesses have this taint.
  Taint addressing = 0;         ///< The addresses have this taint.
  std::map<int, Guide> guides;  ///< Instructions are numbered first, and then comparisons.
  /// Sums hashes of all that steering effects take in other than linearly. Iterations that add the same to it differ
  /// only linearly.
  u64 bends = 0;

 private:
  /// Keeps the last pattern that some registers gave, as unrolled code uses them again with other offsets.
  struct Remembered {
    std::array<u64, 4> key{};  ///< It holds the two registers, the shift and the width.
    Mask mask;
    int pattern = 0;
  };

  // These are in tracer.cpp.
  void note_sleep(const Value& duration, const Mask& mask, int instruction);
  void count_values(const Value& value, const Mask& mask, int instruction);
  void follow_barrier(Action action, u32 operand);

  // These are in tracer_accesses.cpp.
  void record_access(Machine& machine, const Instruction& instruction, const Effect& effect, const Mask& mask);
  Placement place(const Addresses& at, const Mask& mask);
  void check_reach(const TracedAccess& access);
  void size_bulk_copy(const MemoryForm& form, int given_bytes, TracedAccess& access);

  World& world_;
  std::size_t basic_block_event_ = 0;
  Taint bend_axes_ = 0;
  std::vector<int> first_buffers_;  ///< Each form went there first in this block.
  Pattern offsets_;
  std::array<Remembered, 8> remembered_;
  std::size_t next_remembered_ = 0;

  i64 bulk_copies_ = 0;
  std::map<u32, i64> last_copy_on_barrier_;
  u32 expected_bytes_ = 0;
  std::vector<std::size_t> unsized_copies_;  ///< These accesses share expected_bytes_.
};

}  // namespace roofcast::sass
