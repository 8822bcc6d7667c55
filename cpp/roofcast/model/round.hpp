#pragma once

#include <vector>

#include "roofcast/device/device.hpp"
#include "roofcast/model/replay.hpp"
#include "roofcast/model/station.hpp"

namespace roofcast {

/// Holds a block's time alone as a function of the queues. It is convex, so the highest of a few tangents is close to
/// it.
class AloneTime {
 public:
  void add_tangent(const PathTime& time, Queues at);
  [[nodiscard]] double cycles(Queues queueing) const;

 private:
  std::vector<PathTime> tangents_;  // Each has its cycles at empty queues.
};

/// Describes the mean block of a launch.
struct MeanBlock {
  StationCycles cycles{};
  AloneTime alone;
  double turnover_cycles = 0;
  double latency_cycles = 0;  ///< This assumes that memory is idle and no station is ever busy.
  double warps = 0;
  double dram_write_share = 0;
};

/// Describes one set of resident blocks, from their start until their successors run.
struct Round {
  double cycles = 0;
  Queues queueing;
};

/// Returns the cycles for which an SM's units are busy with one block, given that they overlap well but not perfectly.
double sm_busy_cycles(const StationCycles& cycles, const ShapeConstants& shape);

/// Returns the same for L2's reads, writes and atomics.
double l2_busy_cycles(const StationCycles& cycles, const ShapeConstants& shape);

/// Solves for the time in which the latencies that this rate of traffic causes let the blocks finish.
Round solve_round(const MeanBlock& block, double blocks_per_sm, double blocks, double imbalance, const Device& device,
                  const ShapeConstants& shape);

}  // namespace roofcast
