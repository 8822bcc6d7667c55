#pragma once

#include <algorithm>
#include <array>

#include "roofcast/model/replay.hpp"

// A replay keeps these clocks and counters.
namespace roofcast::replay {

inline PathTime later(const PathTime& left, const PathTime& right) { return right.cycles > left.cycles ? right : left; }

inline PathTime after(PathTime time, double cycles) {
  time.cycles += cycles;
  return time;
}

/// Holds when something happens for the warp that is served first everywhere, and for the one that is served last.
struct Moment {
  PathTime first;
  PathTime last;

  void add(const PathTime& time, double times) {
    first.add(time, times);
    last.add(time, times);
  }
  void wait_for(const Moment& other) {
    first = later(first, other.first);
    last = later(last, other.last);
  }
};

/// Holds the latest completions that a token counts.
class Completions {
 public:
  void push(Moment moment) {
    if (pushed_ > 0) moment.wait_for(back(0));
    ring_[pushed_++ % depth] = moment;
  }
  void wait(Moment& now, unsigned outstanding) const {
    if (outstanding < pushed_) now.wait_for(back(std::min(outstanding, depth - 1)));
  }

 private:
  static constexpr unsigned depth = 16;
  [[nodiscard]] const Moment& back(unsigned age) const { return ring_[(pushed_ - 1 - age) % depth]; }
  std::array<Moment, depth> ring_;
  unsigned pushed_ = 0;
};

}  // namespace roofcast::replay
