#pragma once

#include "roofcast/analysis/transfer.hpp"
#include "roofcast/report/report.hpp"

namespace roofcast {

Report report_of(const Transfer& transfer);
Report report_of(const CopiedRun& run);

/// Adds the run to a prediction's report: after its text, and under the key "with_copies".
Report with_copied_run(const Report& prediction, const CopiedRun& run);

}  // namespace roofcast
