#include <algorithm>
#include <cmath>

#include "roofcast/analysis/roofline_study.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/base/units.hpp"
#include "roofcast/job/host_costs.hpp"
#include "roofcast/job/timing/clock.hpp"
#include "roofcast/library/timing.hpp"
#include "roofcast/model/card_time.hpp"

namespace roofcast::timing {
namespace {

/// Returns what the rows of a pitched copy add. Each is a transfer of its own, and the card must read a sector before
/// it can write a part of it. The first figure is an H200's, from tests/validation/development/host. The second is the
/// mean of that card's 5.0 ns and an H100's 8.5 ns.
double rows_seconds(const CopyStep& step) {
  constexpr double row_seconds = 1.1e-9, narrow_row_seconds = 6.8e-9, narrow_bytes = 32;
  const auto rows = static_cast<double>(step.rows);
  const bool narrow = step.direction == CopyDirection::to_device && step.bytes / rows < narrow_bytes;
  return (rows - 1) * (narrow ? narrow_row_seconds : row_seconds);
}

class StepTimer {
 public:
  StepTimer(Cost& cost, const Device& device) : cost_(cost), device_(device) {}

  void operator()(const KernelStep& step) {
    if (!cost_.walk->scenario) return;
    const Scenario& scenario = *cost_.walk->scenario;
    const Estimate time = estimate(scenario.workload, scenario.device, conditions_of(cost_));
    cost_.duration_seconds = time.duration_seconds;
    cost_.shares = {time.block_share, time.sm_share, time.memory_share};
    cost_.seconds =
        step.has_copies() ? with_copies(time.seconds, link_for(step.link, device_), step.copies).seconds : time.seconds;
  }

  void operator()(const CopyStep& step) {
    const Transfer copy = transfer(link_for(step.link, device_), step.bytes, step.direction, step.memory);
    cost_.assumptions = {copy.assumptions.front()};
    // The link's latency includes the call and the wait, which in a recording are the host's.
    const double hosts_seconds =
        step.on_device.address == 0 ? 0 : host_costs::copy_seconds + host_costs::round_trip_seconds;
    const double latency_seconds =
        std::max(copy.latency_seconds - hosts_seconds, std::min(copy.latency_seconds, device_.dispatch.launch_seconds));
    set(latency_seconds + copy.seconds - copy.latency_seconds + rows_seconds(step), 0, copy.link_title);
    cost_.engine = step.direction == CopyDirection::to_device ? EngineKind::to_device : EngineKind::to_host;
  }

  void operator()(const DeviceCopyStep& step) {
    const L2Contents l2 = cost_.l2.value_or(L2Contents{});
    const double missed_bytes = step.fills ? 0 : step.bytes * (1 - l2.found_shares.at(1));
    const double read_bytes = step.fills ? 0 : step.bytes;
    const double written_bytes = written_through_bytes(step.bytes, read_bytes + step.bytes, device_.l2);
    const double clock_hz = device_.clock.sustained_mhz * mega;
    const double in_dram = dram_seconds(missed_bytes, written_bytes + l2.write_back_bytes, device_.dram);
    const double in_l2 = l2_seconds(read_bytes, step.bytes, device_.l2, clock_hz);
    // A pitched memset takes as long as starting a block for each row, and a pitched copy one for every four.
    const double blocks = static_cast<double>(step.rows - 1) / (step.fills ? 1 : 4);
    const double starting = blocks / device_.dispatch.blocks_per_cycle / clock_hz;
    const double longest = std::max({in_dram, in_l2, starting});
    set_as_kernel(device_.latency_cycles.dram / clock_hz + longest, longest == in_l2     ? "L2 bandwidth"
                                                                    : longest == in_dram ? "DRAM bandwidth"
                                                                                         : "starting rows");
    cost_.shares.fill(share_of(longest));
  }

  void operator()(const CallStep& step) {
    const bool cold = step.conditions.cache == CacheState::cold;
    library::CallTime time =
        library::time_of(step.call, device_, step.conditions,
                         cold ? std::vector<double>{} : cost_.l2.value_or(L2Contents{}).found_shares);
    cost_.assumptions = std::move(time.assumptions);
    set(time.kernel_seconds, time.seconds - time.kernel_seconds, time.limits.front().title);
    // A library's blocks are taken to fill their SMs. Without tiles, its busiest resource tells how many it has.
    const auto busiest = std::ranges::find_if(time.limits, [](const Limit& limit) { return limit.name != "launch"; });
    const double sm_share = time.tiles ? std::min(1.0, time.tiles->blocks / device_.sm_count)
                                       : (busiest == time.limits.end() ? 1 : share_of(busiest->seconds));
    cost_.shares = {sm_share, sm_share, share_of(dram_seconds(time.dram_bytes, 0, device_.dram))};
  }

  void operator()(const LibraryStep& step) {
    RooflineWork work;
    set_flops(work, step.precision, step.flops);
    const double clock_mhz = work.tensor_flops > 0 ? device_.clock.tensor_load_mhz : device_.clock.fp32_load_mhz;
    const double compute_seconds = study_roofline(device_, work, clock_mhz).roofline.seconds;
    if (!std::isfinite(compute_seconds)) fail("the {} has no {} instructions", device_.title, step.precision);
    const double in_dram = dram_seconds(step.bytes / 2, step.bytes / 2, device_.dram);
    if (step.efficiency == 1)
      cost_.assumptions = {
          "A library call with no 'efficiency' runs at the card's sustained rates, which is its best case."};
    set_as_kernel(std::max(compute_seconds, in_dram) / step.efficiency,
                  compute_seconds > in_dram ? step.precision + " rate" : "DRAM bandwidth");
  }

 private:
  [[nodiscard]] double share_of(double seconds) const {
    return seconds < cost_.duration_seconds ? seconds / cost_.duration_seconds : 1;
  }

  void set(double duration_seconds, double gap_seconds, std::string bottleneck) {
    cost_.duration_seconds = duration_seconds;
    cost_.seconds = duration_seconds + gap_seconds;
    cost_.bottleneck = std::move(bottleneck);
  }

  void set_as_kernel(double running_seconds, std::string bottleneck) {
    const double duration_seconds = profiled_duration_seconds(running_seconds, device_.dispatch);
    set(duration_seconds, running_seconds + device_.dispatch.launch_seconds - duration_seconds, std::move(bottleneck));
  }

  Cost& cost_;
  const Device& device_;
};

}  // namespace

Conditions conditions_of(const Cost& cost) {
  Conditions conditions = cost.walk->scenario->conditions;
  conditions.l2 = cost.l2;
  return conditions;
}

void time_step(Cost& cost, const JobStep& step, const Device& device) {
  std::visit(StepTimer(cost, device), step.work);
}

Touched touched_by(const JobStep& step, const Device& device) {
  Touched touched;
  const auto add = [&](std::uint64_t address, double bytes, bool written) {
    touched.footprints.push_back(footprint_of(device, bytes, written ? bytes : 0));
    touched.addresses.push_back(address);
  };
  if (const auto* copy = std::get_if<CopyStep>(&step.work)) {
    add(copy->on_device.address, copy->bytes, copy->direction == CopyDirection::to_device);
  } else if (const auto* inner = std::get_if<DeviceCopyStep>(&step.work)) {
    add(inner->to.address, inner->bytes, true);
    if (!inner->fills) add(inner->from, inner->bytes, false);
  } else if (const auto* call = std::get_if<CallStep>(&step.work)) {
    for (const library::Operand& operand : library::operands_of(call->call)) {
      const std::size_t index = touched.addresses.size();
      add(index < call->addresses.size() ? call->addresses[index] : 0, operand.bytes, operand.written);
    }
  } else if (const auto* totals = std::get_if<LibraryStep>(&step.work)) {
    add(0, totals->bytes, false);
  }
  return touched;
}

}  // namespace roofcast::timing
