#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "roofcast/analysis/roofline.hpp"

namespace roofcast {

/// Lists fp16, fp32, fp64, and the tensor types as in "tensor-fp16", which has FP32 sums.
std::vector<std::string> precision_names();

/// Puts `flops` on the pipe that `precision` names.
void set_flops(RooflineWork& work, std::string_view precision, double flops);

/// Holds the roofline of totals that a user states.
struct RooflineStudy {
  std::string device;
  std::string device_title;
  double clock_mhz = 0;
  double sustained_mhz = 0;
  Roofline roofline;
  double attainable_per_second = 0;  ///< The rate counts Roofline::operations.
};

/// With no clock, it uses the datasheet's. Where the work has neither flops nor instructions, the ridges are those of
/// `precision`. Throws if an amount is negative or not finite.
RooflineStudy study_roofline(const Device& device, const RooflineWork& work, std::optional<double> clock_mhz = {},
                             std::string_view precision = "fp32");

}  // namespace roofcast
