#pragma once

#include "roofcast/job/job.hpp"
#include "roofcast/job/values/step.hpp"

namespace roofcast::values {

/// What a call of cuBLAS or cuDNN does to memory.
std::shared_ptr<Work> library_work(const CallStep& call);

}  // namespace roofcast::values
