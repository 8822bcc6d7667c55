#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "roofcast/device/device.hpp"
#include "roofcast/model/conditions.hpp"
#include "roofcast/model/prediction.hpp"
#include "roofcast/workload/workload.hpp"

// The model turns a workload and its traffic into a time.
//
// A Station is a unit that work queues for, and an operation's Service is the cycles that it takes of each. A replay
// of one block's program gives its time alone. A Round is the time in which the resident blocks run once, given the
// queues that their own traffic causes, and the Solution adds the rounds up. A Prediction is that time with what
// explains it: a Limit for each station, and Totals by access, source line and level of memory.
namespace roofcast {

/// Describes the answer without its explanation, for sweeps and advice.
struct Estimate {
  double seconds = 0;           ///< It is infinite if the launch cannot run.
  std::string_view bottleneck;  ///< This is a Limit's name.
  Occupancy occupancy;
  std::string refusal;                ///< It says why the launch cannot run.
  double duration_seconds = 0;        ///< A profiler shows this time, which omits the gap between launches.
  std::vector<Footprint> footprints;  ///< Each buffer of the workload has one.
  /// The launch takes these shares of the room for blocks, of the busiest unit of the SMs, and of the busiest unit that
  /// they all share. Other launches can have the rest.
  double block_share = 1, sm_share = 1, memory_share = 1;
};

/// Throws for conditions that no card runs under.
void check_conditions(const Conditions& conditions);

/// Returns the guesses that decide the time, as in Prediction::warnings.
std::vector<std::string> warnings_of(const Workload& workload, const Device& device);

Estimate estimate(const Workload& workload, const Device& device, const Conditions& conditions = {});

/// Returns the same time with all that explains it. Throws if the launch cannot run.
Prediction predict(const Workload& workload, const Device& device, const Conditions& conditions = {});

}  // namespace roofcast
