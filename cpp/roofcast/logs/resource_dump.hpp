#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "roofcast/logs/records.hpp"

namespace roofcast {

/// The driver keeps this much of each block's shared memory from sm_80 on, and some tools count it from sm_90 on.
inline constexpr std::int64_t printed_reserve_bytes = 1024;

/// Returns the kernels in the output of `cuobjdump -res-usage`.
Findings resource_dump_findings(const std::vector<std::string>& lines);

/// Adds a doubt about records whose tool may have counted the reserve, but which name no target.
void doubt_unknown_reserve(Findings& findings);

}  // namespace roofcast
