#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "roofcast/analysis/occupancy.hpp"
#include "roofcast/workload/kernel.hpp"

namespace roofcast {

/// Returns the shape constants by name, in the order of shape.hpp.
std::vector<std::pair<std::string, double>> shape_constants();

/// Describes a launch that is walked once, and then solved with any values of those constants. It serves their fit.
class WalkedLaunch {
 public:
  WalkedLaunch(const Kernel& kernel, const Device& device, const Launch& launch);

  [[nodiscard]] double seconds(const std::vector<double>& constants) const;
  [[nodiscard]] std::map<std::string, double> cold_counters(const std::vector<double>& constants) const;

 private:
  Device device_;
  Workload workload_;
  Occupancy occupancy_;
};

}  // namespace roofcast
