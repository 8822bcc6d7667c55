#pragma once

#include <string>

#include "roofcast/whatif/outcome.hpp"

namespace roofcast {

// These read a prediction or a job's total of which only the JSON is left. A fresh one has an outcome_of of its own.
Outcome parse_outcome(const std::string& json);
Outcome read_outcome(const std::string& path);

}  // namespace roofcast
