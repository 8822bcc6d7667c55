#pragma once

#include <string_view>
#include <vector>

#include "roofcast/model/prediction.hpp"
#include "roofcast/model/solution.hpp"
#include "roofcast/model/totals.hpp"

namespace roofcast {

/// Returns the name of the limit that takes longest.
std::string_view bottleneck_of(const Solution& solution);

/// Returns every limit that the launch meets at all, with its arithmetic, longest first.
std::vector<Limit> limits_of(const Solution& solution, const Totals& totals, const Device& device);

/// Returns how the time builds up from the busiest unit's.
std::vector<Quantity> breakdown_of(const Solution& solution);

}  // namespace roofcast
