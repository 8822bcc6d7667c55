#pragma once

#include <string>
#include <vector>

#include "roofcast/description/lower/conditions.hpp"

namespace roofcast::description {

/// Says where a guess, a thin sample or an overrun decides a configuration's time.
std::vector<std::string> warnings_of(const Program& program, const Plan& plan, const Surveyor& surveyor);

}  // namespace roofcast::description
