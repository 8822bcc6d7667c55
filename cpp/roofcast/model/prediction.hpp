#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "roofcast/analysis/latency_hiding.hpp"
#include "roofcast/analysis/occupancy.hpp"
#include "roofcast/analysis/roofline.hpp"
#include "roofcast/base/geometry.hpp"
#include "roofcast/model/conditions.hpp"
#include "roofcast/traffic/footprint.hpp"
#include "roofcast/workload/access.hpp"
#include "roofcast/workload/resources.hpp"

namespace roofcast {

struct Quantity {
  std::string name;
  double value = 0;
  std::string unit;
};

/// Holds the time that one resource alone would need.
struct Limit {
  std::string name;   ///< a stable key, as in "dram"
  std::string title;  ///< as in "DRAM bandwidth"
  double seconds = 0;
  std::string formula;  ///< over the names of `terms`
  std::vector<Quantity> terms;
};

struct SourceLine {
  std::string file;  ///< empty without line information
  int line = 0;
  std::string caller{};  ///< where the kernel calls the inlined code that holds the line, as in "k.cu:12"
};

/// Describes all executions of one memory instruction.
struct AccessSummary {
  int site = -1;  ///< index into Workload::sites
  std::string label;
  SourceLine source;
  std::string buffer;
  Space space = Space::global;
  Direction direction = Direction::load;
  int width_bytes = 0;
  bool spill = false;
  double requests = 0;  ///< by warps
  double sectors_per_request = 0;
  double wavefronts_per_request = 0;  ///< for constant memory, distinct addresses
  double efficiency = 1;              ///< useful over moved bytes; for shared and constant, ideal over real passes
  double l1_hit_rate = 0;
  double l2_hit_rate = 0;
};

struct LineSummary {
  SourceLine source;
  double warp_instructions = 0;
  double sectors = 0;
  double conflict_wavefronts = 0;
  double time_share = 0;
};

/// Holds what passes through one level of the memory hierarchy.
struct LevelTraffic {
  std::string name;  ///< shared, l1, l2 or dram
  double read_bytes = 0;
  double write_bytes = 0;
  double utilisation = 0;
};

/// Holds where the real time is likely to lie, from measurements of this card on this kind of kernel.
struct ErrorRange {
  double low_seconds = 0;
  double high_seconds = 0;
  std::string basis;
};

struct Prediction {
  std::string kernel;
  std::string device;
  std::string device_title;
  Dim3 grid;
  Dim3 block;
  Resources resources;
  Conditions conditions;

  double seconds = 0;
  std::string bottleneck;                 ///< the name of the first limit
  std::optional<ErrorRange> error_range;  ///< unset: not validated for this card and kind of kernel
  double clock_mhz = 0;
  double waves = 0;
  double active_lanes = 0;          ///< mean per instruction
  std::vector<Limit> limits;        ///< longest first
  std::vector<Quantity> breakdown;  ///< parts in seconds that add up to `seconds`

  Occupancy occupancy;
  std::vector<LatencyHiding> latency_hiding;
  Roofline roofline;
  std::vector<LevelTraffic> traffic;
  std::vector<AccessSummary> accesses;  ///< in program order
  std::vector<LineSummary> lines;
  std::vector<Quantity> counters;  ///< as a profiler would count them
  std::vector<std::string> assumptions;
  std::vector<std::string> warnings;
  /// This is the time with a cold L2 if `conditions` has a warm one, and the reverse. It is set where the two differ by
  /// over 20%.
  std::optional<double> other_cache_seconds;
  double duration_seconds = 0;        ///< as a profiler shows it, without the gap between launches
  std::vector<Footprint> footprints;  ///< one per buffer of the workload
};

}  // namespace roofcast
