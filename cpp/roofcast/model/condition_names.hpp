#pragma once

#include <optional>
#include <string_view>

#include "roofcast/model/conditions.hpp"

namespace roofcast {

std::string_view name_of(CacheState cache);
std::string_view name_of(Submission submission);

/// Reads the words that users give. Throws for an unknown word.
Conditions parse_conditions(std::string_view cache, std::string_view submission, std::optional<double> clock_mhz);

}  // namespace roofcast
