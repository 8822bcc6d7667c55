#pragma once

#include "roofcast/job/values/kernel_work.hpp"

// A few blocks that run with no memory show how far a launch's accesses go.
namespace roofcast::values {

/// Picks the first, the last and the middle block, and with `corners` the others at the grid's corners.
std::vector<std::int64_t> sample_blocks(const Dim3& grid, bool corners);

/// Covers the reads or the writes through one pointer.
struct Reach {
  std::set<int> instructions;
  bool bounded = true;     ///< Data decides none of them, and the blocks ran to their ends.
  bool probed = false;     ///< The blocks followed those that data does not decide.
  MemoryRange sampled{};   ///< Those blocks covered this.
  MemoryRange extended{};  ///< It has room for blocks that start further on and go as far.
  Guess guess{};
};

/// The key is the pointer's index, and whether it is written.
using Reaches = std::map<std::pair<int, bool>, Reach>;

Reaches find_reaches(const KernelCall& call, const std::vector<execution::GlobalAccess>& accesses);

Use use_for(const Reach& reach, const Pointer& pointer, bool writes);

}  // namespace roofcast::values
