#pragma once

#include "roofcast/job/total.hpp"

namespace roofcast {

/// Says in the total whether the job fits the card and runs to its end: this fills in the peak, `memory` and `failure`.
/// The total's parts and warnings must be complete.
void judge_completion(JobTotal& total, const Job& job, const Device& device);

}  // namespace roofcast
