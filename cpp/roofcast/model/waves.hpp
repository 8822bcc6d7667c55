#pragma once

#include <string>

#include "roofcast/device/device.hpp"
#include "roofcast/workload/workload.hpp"

namespace roofcast {

/// Holds how the grid falls into sets of resident blocks.
struct Waves {
  double blocks = 0;
  double active_sms = 0;
  double capacity_blocks = 0;  ///< So many blocks can be resident together.
  double blocks_per_sm = 0;    ///< This holds for the first wave.
  double full = 0;
  double tail_blocks = 0;
  double tail_blocks_per_sm = 0;

  [[nodiscard]] double count() const { return full + (tail_blocks > 0 ? 1 : 0); }
};

Waves waves_of(const Workload& workload, int resident_per_sm, const Device& device);

/// The text is empty if it can.
std::string why_cluster_cannot_launch(const Workload& workload, const Device& device);

}  // namespace roofcast
