#pragma once

#include "roofcast/job/job.hpp"

namespace roofcast::timing {

/// This is where one of a workload's buffers lies. Offsets count from the start of its region.
struct Array {
  int region = -1;  ///< It is -1 for a buffer that no region holds.
  std::int64_t offset_bytes = 0;
};

/// An allocator such as PyTorch's puts many arrays in one allocation, which the walk sees as one buffer. This gives
/// the accesses of each pointer a buffer of their own, unless they overlap another's.
std::vector<Array> separate_arrays(Workload& workload, const std::vector<MemoryRegion>& regions);

}  // namespace roofcast::timing
