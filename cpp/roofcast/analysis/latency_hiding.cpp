#include "roofcast/analysis/latency_hiding.hpp"

#include <algorithm>
#include <cmath>

#include "roofcast/analysis/request.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/base/geometry.hpp"
#include "roofcast/base/text.hpp"
#include "roofcast/base/units.hpp"

namespace roofcast {
namespace {

/// Describes a level as one SM sees it. An amount is flops or bytes.
struct Server {
  double latency_cycles = 0;
  double amount_per_operation = 0;
  double amount_per_cycle = 0;
  double queue_cycles = 0;
};

Server server_of(const Device& device, std::string_view level, double request_bytes) {
  constexpr double flops_per_fma = 2;
  const Latencies& latency = device.latency_cycles;
  const auto pipe = [](double cycles, double lanes) {
    return Server{cycles, flops_per_fma * warp_size, flops_per_fma * lanes};
  };
  const auto banks = [&](double cycles, double interval_cycles) {
    return Server{cycles, request_bytes, std::min<double>(line_bytes, request_bytes / interval_cycles)};
  };
  const auto beyond_sm = [&](double cycles, double card_bytes_per_cycle, double queue_cycles) {
    const double per_sm = std::min(card_bytes_per_cycle / device.sm_count, device.sm.l2_read_bytes_per_cycle);
    return Server{cycles, request_bytes, per_sm, queue_cycles};
  };
  if (level == "fp32") return pipe(latency.arithmetic, device.lanes.fp32);
  if (level == "fp64") return pipe(latency.fp64, device.lanes.fp64);
  if (level == "shared") return banks(latency.shared, device.sm.shared_interval_cycles);
  if (level == "l1") return banks(latency.l1, device.sm.global_interval_cycles);
  if (level == "l2") return beyond_sm(latency.l2, device.l2.read_bytes_per_cycle, device.l2.queue_cycles);
  if (level != "dram") fail("unknown level '{}': {}", level, suggestion(level, latency_levels()));
  const double bytes_per_second = device.dram.bytes_per_second * device.dram.read_efficiency;
  return beyond_sm(latency.dram, bytes_per_second / (device.clock.sustained_mhz * mega), device.dram.queue_cycles);
}

/// Solves cover = u (1 + queue u / (1 - u)) for the utilisation u: Little's law with a latency that grows with load.
/// Both arguments are relative to the idle latency.
double utilisation_with(double cover, double queue) {
  return 2 * cover / (1 + cover + std::sqrt((1 - cover) * (1 - cover) + 4 * queue * cover));
}

}  // namespace

const std::vector<std::string>& latency_levels() {
  static const std::vector<std::string> levels{"fp32", "fp64", "shared", "l1", "l2", "dram"};
  return levels;
}

LatencyHiding latency_hiding(const Device& device, std::string_view level, double warps_per_sm,
                             double independent_operations, double request_bytes) {
  const Server server = server_of(device, level, request_bytes > 0 ? request_bytes : line_bytes);
  const double needed = server.latency_cycles * server.amount_per_cycle / server.amount_per_operation;
  const double available = warps_per_sm * independent_operations;
  const double peak = server.amount_per_cycle * device.sm_count * device.clock.sustained_mhz * mega;
  return {
      .level = std::string(level),
      .latency_cycles = server.latency_cycles,
      .operations_needed = needed,
      .operations_available = available,
      .independent_operations = independent_operations,
      .warps_needed = independent_operations > 0 ? needed / independent_operations : 0,
      .warps_available = warps_per_sm,
      .peak_per_second = peak,
      .reachable_per_second = peak * utilisation_with(available / needed, server.queue_cycles / server.latency_cycles),
      .unit = level.starts_with("fp") ? "FLOP" : "B"};
}

LatencyStudy study_latency(const Device& device, std::optional<double> warps_per_sm, double independent_operations,
                           int width_bytes) {
  const int slots = device.architecture.threads_per_sm / warp_size;
  const double warps = warps_per_sm.value_or(slots);
  if (!(warps > 0 && warps <= slots)) fail("an SM of the {} holds 1 to {} warps, not {}", device.title, slots, warps);
  if (!(independent_operations >= 1 && independent_operations <= device.architecture.registers_per_thread)) {
    fail("a warp can have 1 to {} independent operations, each with a register for its result, not {}",
         device.architecture.registers_per_thread, independent_operations);
  }
  check_lane_width(width_bytes);
  LatencyStudy study{device.name, device.title, device.clock.sustained_mhz, slots, width_bytes};
  for (const std::string& level : latency_levels()) {
    study.levels.push_back(latency_hiding(device, level, warps, independent_operations, width_bytes * warp_size));
  }
  return study;
}

}  // namespace roofcast
