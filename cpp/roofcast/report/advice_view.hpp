#pragma once

#include "roofcast/advice/advice.hpp"
#include "roofcast/report/report.hpp"
#include "roofcast/whatif/sensitivity.hpp"

namespace roofcast {

Report report_of(const AdviceList& list);
Report report_of(const Sensitivity& sensitivity);

enum class Place : bool { before, after };

/// Puts another report's document before or after this one's, and adds the keys that this one lacks.
Report with_section(const Report& report, const Report& section, Place place = Place::after);

}  // namespace roofcast
