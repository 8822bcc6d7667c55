#pragma once

#include <vector>

#include "roofcast/device/device.hpp"
#include "roofcast/report/report.hpp"

namespace roofcast {

/// The report has every figure with its source.
Report report_of(const Device& device);

/// Each card gets one line.
Report report_of(const std::vector<Device>& devices);

}  // namespace roofcast
