#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "roofcast/device/figures.hpp"
#include "roofcast/device/provenance.hpp"

namespace roofcast {

/// A figure that the card's driver gave has this source.
inline constexpr std::string_view driver_source = "CUDA driver";

/// Builds up a device. Each file of an inheritance chain, and each what-if, is a layer over those before.
class DeviceDraft {
 public:
  DeviceDraft();
  explicit DeviceDraft(Device device);

  [[nodiscard]] Device& device() { return device_; }

  /// What was measured on the layers so far is only borrowed by those that come.
  void lend_measurements(std::string_view lender);

  void state(const Figure& figure, double value, Origin origin);

  /// Scales the figures that follow those which this layer changed.
  void end_layer();

  /// An architecture's file has all of these figures, though not all of a card's.
  [[nodiscard]] Architecture architecture() const;

  /// Throws if a figure is missing or two contradict each other.
  Device finish() &&;

 private:
  void follow(const Figure& figure, const Figure& leader);

  Device device_;
  std::vector<Origin> origins_;
  /// Each figure that this layer changed has its earlier value here.
  std::vector<std::optional<double>> replaced_;
};

}  // namespace roofcast
