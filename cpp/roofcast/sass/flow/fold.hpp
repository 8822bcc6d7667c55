#pragma once

#include <vector>

#include "roofcast/sass/run/trace.hpp"
#include "roofcast/sass/run/world.hpp"

namespace roofcast::sass {

/// Records an iteration that was run.
struct Iteration {
  Trace::Position begin;
  Trace::Position end;
  i64 index = 0;
  u64 shape = 0;
  double size = 0;
  Doubt doubt{};
  double weight = 1;    ///< It stands for this many iterations.
  bool ragged = false;  ///< Its threads were at different iterations.
};

/// Replaces the iterations, which end the trace, with one loop for each path that they took.
void fold(Trace& trace, const std::vector<Iteration>& iterations, World& world, int axis);

}  // namespace roofcast::sass
