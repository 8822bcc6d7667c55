#pragma once

#include <vector>

#include "roofcast/analysis/latency_hiding.hpp"
#include "roofcast/model/solution.hpp"

namespace roofcast {

/// Applies Little's law to each level that the launch uses, with the operations that its warps really keep in flight.
std::vector<LatencyHiding> latency_hiding_of(const Solution& solution, const Device& device);

}  // namespace roofcast
