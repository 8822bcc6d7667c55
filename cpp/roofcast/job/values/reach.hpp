#pragma once

#include "roofcast/job/values/kernel_work.hpp"

// How far a launch's accesses go, from a few blocks that run with no memory.
namespace roofcast::values {

/// The first, the last and the middle block, and with `corners` the others at the grid's corners.
std::vector<std::int64_t> sample_blocks(const Dim3& grid, bool corners);

/// The reads or the writes through one pointer.
struct Reach {
  std::set<int> instructions;
  bool bounded = true;     ///< data decides none of them, and the blocks ran to their ends
  bool probed = false;     ///< the blocks followed those that data does not decide
  MemoryRange sampled{};   ///< what those blocks covered
  MemoryRange extended{};  ///< with room for blocks that start further on and go as far
  Guess guess{};
};

/// By the pointer's index, and by whether it is written.
using Reaches = std::map<std::pair<int, bool>, Reach>;

Reaches find_reaches(const KernelCall& call, const std::vector<execution::GlobalAccess>& accesses);

Use use_for(const Reach& reach, const Pointer& pointer, bool writes);

}  // namespace roofcast::values
