#include "roofcast/whatif/sensitivity.hpp"

#include <algorithm>
#include <array>

#include "roofcast/base/text.hpp"
#include "roofcast/device/figures.hpp"
#include "roofcast/model/predict.hpp"

namespace roofcast {
namespace {

struct Upgrade {
  std::string_view title;
  std::string_view keys;  ///< These figures move together.
  double factor = 2;
};

constexpr std::array<Upgrade, 16> upgrades{{
    {"DRAM bandwidth", "dram_bandwidth"},
    {"DRAM latency", "dram_latency", 0.5},
    {"L2 size", "l2_size"},
    {"L2 bandwidth", "l2_bandwidth"},
    {"L2 latency", "l2_latency", 0.5},
    {"L1 size", "l1_size"},
    {"SMs", "sm_count"},
    {"clock", "clock"},
    {"registers per SM", "architecture.registers_per_sm"},
    {"resident warps and their registers",
     "architecture.threads_per_sm architecture.blocks_per_sm architecture.registers_per_sm"},
    {"FP32 lanes", "lanes.fp32"},
    {"FP64 lanes", "lanes.fp64"},
    {"special-function lanes", "lanes.special"},
    {"tensor rate", "tensor.f16_f32 tensor.f16 tensor.tf32 tensor.f64 tensor.i8 tensor.f8 tensor.f8_f32"},
    {"block dispatch rate", "dispatch.blocks_per_cycle"},
    {"launch cost", "dispatch.launch_seconds dispatch.stream_launch_seconds", 0.5},
}};

/// A figure at the end of its range stays there.
Device upgraded(const Device& device, const Upgrade& upgrade) {
  Device result = device;
  for (const std::string_view key : split(upgrade.keys, ' ')) {
    const Figure& figure = find_figure(key);
    result = with_figure(std::move(result), key,
                         std::clamp(figure.value_in(device) * upgrade.factor, figure.range.least, figure.range.most));
  }
  return result;
}

}  // namespace

Sensitivity sensitivity(const Scenario& scenario) {
  Sensitivity result{estimate(scenario.workload, scenario.device, scenario.conditions).seconds};
  for (const Upgrade& upgrade : upgrades) {
    if (upgrade.keys == "clock" && scenario.conditions.clock_mhz) continue;
    result.gains.push_back(
        {std::string(split(upgrade.keys, ' ').front()), std::string(upgrade.title), upgrade.factor,
         estimate(scenario.workload, upgraded(scenario.device, upgrade), scenario.conditions).seconds});
  }
  std::stable_sort(result.gains.begin(), result.gains.end(),
                   [](const HardwareGain& left, const HardwareGain& right) { return left.seconds < right.seconds; });
  return result;
}

}  // namespace roofcast
