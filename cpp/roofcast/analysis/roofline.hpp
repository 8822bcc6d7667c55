#pragma once

#include <string>
#include <vector>

#include "roofcast/device/device.hpp"
#include "roofcast/workload/operation.hpp"

namespace roofcast {

/// Holds a launch's totals. An FMA is two flops.
struct RooflineWork {
  double fp16_flops = 0;
  double fp32_flops = 0;
  double fp64_flops = 0;
  double tensor_flops = 0;
  TensorType tensor_type = TensorType::f16_f32;
  double integer_operations = 0;  ///< These count per thread, as do special ones.
  double special_operations = 0;
  double warp_instructions = 0;
  double shared_bytes = 0;
  double l1_bytes = 0;
  double l2_bytes = 0;
  double l2_write_bytes = 0;  ///< This part of l2_bytes is written, and has its own path.
  double dram_bytes = 0;
};

struct PipeCeiling {
  std::string name;  ///< The name is fp16, fp32, fp64, tensor, integer, special or issue.
  double operations = 0;
  double peak_per_second = 0;
  double seconds = 0;
};

struct LevelCeiling {
  std::string name;    ///< The name is shared, l1, l2 or dram.
  std::string counts;  ///< It says which bytes these are.
  double bytes = 0;
  double peak_bytes_per_second = 0;
  double seconds = 0;
  double intensity = 0;  ///< It is Roofline::operations per byte, or 0 where no bytes move.
  double ridge = 0;      ///< At this intensity the level stops being the limit.
};

struct Roofline {
  std::string unit;  ///< `operations` counts in this unit: "FLOP", or "instruction" for a kernel with no flops.
  double operations = 0;
  double peak_per_second = 0;  ///< The peak holds for this mix of operations.
  std::vector<PipeCeiling> pipes;
  std::vector<LevelCeiling> levels;
  std::string bound;   ///< It names the ceiling that takes longest.
  double seconds = 0;  ///< That ceiling takes this time, which no implementation beats.
};

/// Returns dense flops per cycle and SM, or 0 where the card has no such instruction.
double tensor_flops_per_cycle(const TensorRates& rates, TensorType type);

Roofline roofline(const Device& device, const RooflineWork& work, double clock_mhz);

}  // namespace roofcast
