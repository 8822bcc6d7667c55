#pragma once

#include "roofcast/job/total.hpp"
#include "roofcast/report/report.hpp"

namespace roofcast {

Report report_of(const JobTotal& total);

/// The document fits one screen, or with `all` has every part, piece of advice and assumption.
/// `by` says how its main table groups the work, as in "module".
Document document_of(const JobTotal& total, bool all, std::string_view by = "kernel");
Json json_of(const JobTotal& total);
Json json_of(const MemoryFit& memory);

/// The text is in the Trace Event Format, which Perfetto and chrome://tracing open.
std::string timeline_of(const JobTotal& total);

}  // namespace roofcast
