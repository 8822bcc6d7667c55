#pragma once

#include <cstdint>
#include <vector>

namespace roofcast {

/// These figures say what an SM can hold, and so decide occupancy.
struct Architecture {
  int compute_capability = 0;  ///< It is 90 for sm_90.
  int schedulers = 0;
  int threads_per_sm = 0;
  int threads_per_block = 0;
  int blocks_per_sm = 0;
  int barriers_per_sm = 0;  ///< It is 0 where they are not known to limit.
  int registers_per_sm = 0;
  int registers_per_block = 0;
  int registers_per_thread = 0;
  int register_allocation_unit = 0;  ///< The unit applies per warp.
  std::int64_t l1_and_shared_bytes = 0;
  std::int64_t shared_per_sm_bytes = 0;
  std::int64_t shared_per_block_bytes = 0;  ///< A block gets this much without opting in.
  std::int64_t shared_opt_in_bytes = 0;
  std::int64_t shared_reserved_bytes = 0;  ///< Each block has this much reserved.
  std::int64_t shared_allocation_bytes = 0;
  std::vector<std::int64_t> carveouts_bytes;  ///< The sizes ascend.
};

}  // namespace roofcast
