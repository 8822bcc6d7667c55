#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "roofcast/device/device.hpp"

namespace roofcast {

/// Applies Little's law to one level, per SM. An operation is one warp's instruction.
struct LatencyHiding {
  std::string level;  ///< The level is fp32, fp64, shared, l1, l2 or dram.
  double latency_cycles = 0;
  double operations_needed = 0;  ///< So many must be in flight to reach the level's peak at its idle latency.
  double operations_available = 0;
  double independent_operations = 0;  ///< Each warp has this many.
  double warps_needed = 0;            ///< This assumes that many independent operations in each.
  double warps_available = 0;
  double peak_per_second = 0;       ///< The peak is the whole card's, in `unit`.
  double reachable_per_second = 0;  ///< This allows for the latency that the load causes.
  std::string unit;                 ///< The unit is "B" or "FLOP".
};

/// Returns the values of LatencyHiding::level, from the fastest to the slowest.
const std::vector<std::string>& latency_levels();

/// `request_bytes` is what one warp's load brings from the level; arithmetic ignores it.
LatencyHiding latency_hiding(const Device& device, std::string_view level, double warps_per_sm,
                             double independent_operations, double request_bytes);

/// Covers every level for a kernel that a user describes.
struct LatencyStudy {
  std::string device;
  std::string device_title;
  double clock_mhz = 0;
  int warp_slots = 0;
  int width_bytes = 0;
  std::vector<LatencyHiding> levels;
};

/// Warps load `width_bytes` per lane, coalesced; with no count they fill the SM. Throws if a value is impossible.
LatencyStudy study_latency(const Device& device, std::optional<double> warps_per_sm, double independent_operations,
                           int width_bytes);

}  // namespace roofcast
