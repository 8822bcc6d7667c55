#pragma once

#include <string>
#include <vector>

#include "roofcast/loading/load.hpp"
#include "roofcast/logs/records.hpp"

namespace roofcast {

/// Returns all that a file of any kind says about its kernels. Source and PTX are compiled for these compute
/// capabilities.
Findings file_findings(const std::string& path, const LoadOptions& options,
                       const std::vector<int>& compute_capabilities);

}  // namespace roofcast
