// These formulas are shared by all work on a card: kernels, library calls and copies within its memory.
#pragma once

#include <initializer_list>

#include "roofcast/device/device.hpp"
#include "roofcast/model/conditions.hpp"

namespace roofcast {

/// Returns the time of units that work side by side, as a norm. An infinite exponent would be perfect overlap, and 1
/// none.
double overlapped(std::initializer_list<double> times, double exponent);

/// This holds for dense traffic. Reads and writes each have their efficiency, and the bus turns round between them.
double dram_seconds(double read_bytes, double written_bytes, const Dram& dram);

/// This holds for whole lines, at the SMs' clock.
double l2_seconds(double read_bytes, double written_bytes, const L2Cache& l2, double clock_hz);

/// Returns the share of dense arrays of `bytes` in all that is still in L2 when they are gone through again.
double l2_kept_share(double bytes, const L2Cache& l2);

/// Returns what work on dense arrays of `bytes` in all writes to DRAM before it ends. The rest stays dirty in L2.
double written_through_bytes(double written_bytes, double bytes, const L2Cache& l2);

/// Returns the time between two empty kernels.
double launch_gap_seconds(const Dispatch& dispatch, Submission submission);

/// Returns what a profiler shows for kernels that take `running_seconds` without their gaps.
double profiled_duration_seconds(double running_seconds, const Dispatch& dispatch, int kernels = 1);

}  // namespace roofcast
