#pragma once

#include <array>
#include <map>

namespace roofcast::timing {

/// These are the shares of the card that work takes when it runs alone: of the room for blocks, of the busiest unit
/// of the SMs, and of the busiest part of L2 and DRAM. Each lies from 0 to 1.
using Shares = std::array<double, 3>;
inline constexpr Shares whole_engine{1, 1, 1};

struct Interval {
  double start_seconds = 0;
  double end_seconds = 0;
};

/// An engine is the SMs, or the copier of one direction. Work gets what earlier work has left of it, as on a card, and
/// slows down in proportion where that is less than its shares. So later work never changes the time of earlier work.
class Engine {
 public:
  /// Places work that takes `seconds` alone and may start at `ready_seconds`.
  Interval run(double ready_seconds, double seconds, const Shares& shares);

  /// No later work will be ready before this time.
  void forget_before(double seconds);

 private:
  using Uses = std::map<double, Shares>;
  Uses::iterator split_at(double seconds);

  Uses uses_{{0, {}}};  ///< Each use holds from its time until the next. The last is empty.
};

}  // namespace roofcast::timing
