#pragma once

#include "roofcast/loading/inspect.hpp"
#include "roofcast/report/report.hpp"

namespace roofcast {

Report report_of(const Inspection& inspection);

/// The report holds only data, since people read the text itself.
Report disassembly_report(const std::string& kernel, const std::string& text);

}  // namespace roofcast
