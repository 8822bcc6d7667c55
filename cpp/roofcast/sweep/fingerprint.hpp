#pragma once

#include <cstdint>

#include "roofcast/workload/workload.hpp"

namespace roofcast {

/// Hashes all that the model reads, so the result is equal for configurations that ask the same of the hardware. Names
/// and source lines do not count. `seed` stands for whatever else sets the time.
std::uint64_t fingerprint_of(const Workload& workload, std::uint64_t seed = 0);

}  // namespace roofcast
