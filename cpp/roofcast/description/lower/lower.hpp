#pragma once

#include "roofcast/description/plan/setting.hpp"
#include "roofcast/workload/workload.hpp"

// In lowering, a plan's actions become *runs* of like instructions, which are *scheduled* and given registers and
// spills. The grid is sorted into *kinds* of block. In each, a guard's *activity* says who passes it over a *nest* of
// loops, and the *sampler* gives numbers to the addresses.
namespace roofcast::description {

/// Plans, schedules, and makes a program for each kind of block. Throws a Mistake or an Error.
Workload lower(const Program& program, const Setting& setting, const Architecture& architecture);

}  // namespace roofcast::description
