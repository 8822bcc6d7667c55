#pragma once

#include "roofcast/report/report.hpp"
#include "roofcast/whatif/comparison.hpp"

namespace roofcast {

Report report_of(const Comparison& comparison);

}  // namespace roofcast
