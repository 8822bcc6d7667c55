#pragma once

#include <set>
#include <string>

#include "roofcast/sass/run/launch_memory.hpp"
#include "roofcast/sass/run/patterns.hpp"
#include "roofcast/sass/run/value.hpp"

namespace roofcast::sass {

/// Effort is counted, not timed, so that a walk repeats exactly. A unit is about a nanosecond.
using Effort = i64;
inline constexpr Effort microsecond = 1000;
inline constexpr Effort millisecond = 1000 * microsecond;

/// What the blocks of one walk share.
struct World {
  World(const DecodedKernel& decoded, const BoundLaunch& bound, bool every_iteration)
      : kernel(decoded),
        launch(bound),
        exhaustive(every_iteration),
        threads(static_cast<int>(bound.block.count())),
        padded_threads(static_cast<int>(round_up(threads, warp_size))),
        pool(padded_threads),
        memory(decoded, bound),
        patterns(threads) {}

  const DecodedKernel& kernel;
  const BoundLaunch& launch;
  bool exhaustive;
  int threads;
  int padded_threads;  ///< whole warps
  LanePool pool;
  LaunchMemory memory;
  Patterns patterns;
  Effort effort = 0;
  std::set<std::string> assumptions;
  std::set<int> overrun_buffers;

  /// As in "at line 12 of scan.cu", or by the address where there is no line information.
  [[nodiscard]] std::string place_of(const Instruction& instruction) const;
};

}  // namespace roofcast::sass
