#pragma once

#include <vector>

#include "roofcast/model/prediction.hpp"
#include "roofcast/model/solution.hpp"

namespace roofcast {

/// Returns one for each memory instruction, over all classes and iterations.
std::vector<AccessSummary> access_summaries(const Solution& solution, const Workload& workload);

/// Returns one for each source line, by file and line, and none without line information.
std::vector<LineSummary> line_summaries(const Solution& solution, const Workload& workload, const Device& device);

}  // namespace roofcast
