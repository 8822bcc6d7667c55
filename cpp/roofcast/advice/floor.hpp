#pragma once

#include <cstdint>

#include "roofcast/device/device.hpp"
#include "roofcast/model/conditions.hpp"
#include "roofcast/workload/workload.hpp"

namespace roofcast::advice {

/// Says what of a launch's work a change leaves as it is.
enum class Keeps : std::uint8_t { flops_and_bytes, flops, bytes };

/// Holds the times that no rearrangement of a launch beats. An edit of a workload only approximates the changed kernel,
/// and may lose some of its work on the way, so promises are held to these.
struct Floor {
  double flops_seconds = 0;  ///< It divides the flops of each pipe by its peak.
  double distinct_bytes = 0;
  double bytes_seconds = 0;  ///< It moves the bytes that cannot be in L2 at the start, at DRAM's best rate.

  [[nodiscard]] double seconds(Keeps keeps) const;
};

Floor floor_of(const Workload& workload, const Device& device, const Conditions& conditions);

}  // namespace roofcast::advice
