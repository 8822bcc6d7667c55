#pragma once

#include <functional>

#include "roofcast/base/table_reader.hpp"
#include "roofcast/job/job.hpp"

namespace roofcast {

inline constexpr std::int64_t max_recorded_number = std::int64_t{1} << 52;

/// Tells whether the file has a [program] table.
bool is_recording(const std::string& path);

/// Reads a launch file with a [program] table into a job that has its path. `read_step` reads a step's ordinary keys.
void read_recording(const TableReader& root, int version, const std::function<JobStep(const TableReader&)>& read_step,
                    Job& job);

}  // namespace roofcast
