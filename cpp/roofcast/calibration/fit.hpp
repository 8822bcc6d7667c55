#pragma once

#include <string_view>

#include "roofcast/calibration/recording.hpp"
#include "roofcast/device/draft.hpp"

namespace roofcast::calibration {

/// Takes the figures that a recording gives, over those that the device had.
class Fit {
 public:
  explicit Fit(const Device& start) : start_(start), draft_(start) {}

  /// Returns the device with the figures stated so far.
  [[nodiscard]] const Device& device() { return draft_.device(); }

  /// Rounds to the digits that a measurement repeats. A figure that confirms the datasheet keeps that source.
  void state(std::string_view key, double value);

  /// This suits a figure that hardware has in powers of two, and that a loop's overhead blurs a little.
  void state_power_of_two(std::string_view key, double value);

  Device finish() &&;

 private:
  const Device& start_;
  DeviceDraft draft_;
};

/// Returns `nominal` if the value is within that share of it.
double snapped(double value, double nominal, double tolerance);

// Each takes what its tables give. The card's paths are per cycle, so the SM and its clock come first.
void fit_sm(const Recording& recording, Fit& fit);
void fit_card(const Recording& recording, Fit& fit);

}  // namespace roofcast::calibration
