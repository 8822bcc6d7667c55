#pragma once

#include <cstdint>
#include <optional>

namespace roofcast {

/// A block holds these while it is resident.
struct Resources {
  int registers = 32;                    ///< Each thread has this many.
  std::int64_t static_shared_bytes = 0;  ///< It leaves out the bytes that the driver reserves.
  std::int64_t dynamic_shared_bytes = 0;
  std::int64_t local_bytes = 0;  ///< A thread's stack frame has this size.
  int barriers = 1;
  /// It is the preferred share of shared memory. If it is unset, the driver chooses.
  std::optional<int> carveout_percent;
  bool opt_in = true;  ///< The limit on dynamic shared memory was raised as far as needed.
};

}  // namespace roofcast
