#pragma once

#include "roofcast/sass/run/mask.hpp"
#include "roofcast/sass/run/taint.hpp"

namespace roofcast::sass {

class Addresses;
class Machine;

/// Hears what a machine does, and changes no word in it. A real run has a Tracer, and a scout has a Tally.
class Listener {
 public:
  Listener() = default;
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  virtual ~Listener() = default;

  virtual void on_basic_block(Machine& machine, int basic_block, const Mask& mask) = 0;
  /// The threads of `passing` have passed an instruction's guard, if it has one.
  virtual void on_instruction(Machine& machine, int instruction, const Mask& mask, const Mask& passing) = 0;
  /// The effect is one that only tells what the hardware is asked for, such as an access or a sleep.
  virtual void on_request(Machine& /*machine*/, int /*instruction*/, const Effect& /*effect*/, const Mask& /*mask*/) {}
  /// The effect has run. This is only called while `hears_results` is set.
  virtual void on_result(Machine& /*machine*/, int /*instruction*/, const Effect& /*effect*/, const Mask& /*mask*/) {}
  /// The comparison steers, and varies along some axis.
  virtual void on_comparison(Machine& machine, const Effect& effect, const Mask& mask) = 0;
  /// Words were read for their values. `contents` is the taint of what lay there.
  virtual void on_load(Machine& machine, const Addresses& at, const Mask& mask, Taint contents) = 0;
  /// A value of this taint has picked the threads `chosen` from those of `mask`. `exits` are the axes of the loops that
  /// the decision can leave.
  virtual void on_decision(Machine& machine, int instruction, Taint from, const Mask& chosen, const Mask& mask,
                           Taint exits) = 0;
  /// The threads of `taken` take the exit of the latest basic block.
  virtual void on_exit(Machine& /*machine*/, const Mask& /*mask*/, const Mask& /*taken*/) {}
  /// These bits of taint belonged to a loop that has ended.
  virtual void on_forget(Taint /*bits*/) {}

  bool hears_results = false;

 protected:
  /// That a loop's own counter ends it is no news to anyone who looks inside it.
  static Taint news_of(Taint decision, Taint exits) {
    return taint::is_non_affine_along(decision, exits) ? decision : decision & ~exits;
  }
};

}  // namespace roofcast::sass
