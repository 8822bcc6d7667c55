#pragma once

#include "roofcast/job/total.hpp"
#include "roofcast/report/report.hpp"

namespace roofcast {

/// Throws unless this is "kernel", or the name of another way to group a job's work.
void check_grouping(std::string_view by);

/// Has a line for each way to group the work, with its longest groups.
Document groups_summary(const JobTotal& total);

/// `by` is as in "module". Without `all`, it has only the longest groups.
Document groups_table(const JobTotal& total, std::string_view by, bool all);

/// Has a table for each way that has groups.
Document all_groups_tables(const JobTotal& total);

/// It is empty if no step repeats.
Document step_section(const JobTotal& total);

void add_breakdown(Json& data, const JobTotal& total);

}  // namespace roofcast
