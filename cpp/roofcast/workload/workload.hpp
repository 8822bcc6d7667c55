#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "roofcast/base/geometry.hpp"
#include "roofcast/workload/access.hpp"
#include "roofcast/workload/operation.hpp"
#include "roofcast/workload/resources.hpp"

// A *kernel* and a *launch* give a *workload*: a few *classes* of block, each a list of *operations* with *loops* over
// them. A memory operation has an *access*: a *pattern* of lane offsets, with strides per loop and *steps* per block.
// Operations wait for each other through *tokens*, and those of one instruction share a *site*.
namespace roofcast {

/// Marks a place in the kernel. Operations of any class or iteration that come from one instruction share a site.
struct Site {
  std::string label;  ///< It holds the opcode, or the statement of a description.
  int file = -1;      ///< It indexes Workload::files, and is -1 without line information.
  int line = 0;
  /// For a line of an inlined function, it names the kernel's line that calls it, as in "k.cu:12".
  std::string caller{};
};

/// Operations [begin, end) run `trips` times.
struct Loop {
  std::int32_t begin = 0;
  std::int32_t end = 0;
  double trips = 1;
};

/// Blocks that do the same work form a class, given as the program of one of them.
struct BlockClass {
  double blocks = 1;
  double launch_position = 0.5;       ///< Its blocks lie here in launch order on average, from 0 to 1.
  std::vector<Operation> operations;  ///< They are in the order executed, and divergent paths follow each other.
  /// Loops are nested or disjoint, and never empty. They are sorted by begin, an outer one before its inner ones.
  std::vector<Loop> loops;
  std::vector<Access> accesses;  ///< Each memory operation has one.
  std::vector<Pattern> patterns;
};

/// Says what a launch asks of the hardware. It holds no latency or rate, so a what-if needs no second walk.
struct Workload {
  std::string kernel;
  Dim3 grid;
  Dim3 block;
  Resources resources;
  bool registers_estimated = false;
  std::vector<BlockClass> classes;  ///< Their blocks add up to the grid.
  std::vector<Buffer> buffers;
  std::vector<Site> sites;
  std::vector<std::string> files;
  /// Each is a sentence that says what was assumed, and how to supply the fact.
  std::vector<std::string> assumptions;
  /// Each names a guess that decides the time, and its remedy. No error range then holds.
  std::vector<std::string> warnings;
  Dim3 cluster;  ///< The size is in blocks.

  [[nodiscard]] int warps_per_block() const { return static_cast<int>(ceil_div(block.count(), warp_size)); }
};

}  // namespace roofcast
