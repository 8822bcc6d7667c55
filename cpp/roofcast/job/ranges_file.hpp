// A recording keeps its ranges in a text file: a line for each range, an empty line, and a line for each change.
#pragma once

#include <string_view>

#include "roofcast/job/ranges.hpp"

namespace roofcast {

std::string text_of_ranges(const ProgramRanges& ranges);

/// Errors name the path and the line.
ProgramRanges parse_ranges(std::string_view text, const std::string& path, std::int64_t turns);

}  // namespace roofcast
