#include "roofcast/analysis/roofline.hpp"

#include <algorithm>
#include <array>

#include "roofcast/base/format.hpp"
#include "roofcast/base/geometry.hpp"
#include "roofcast/base/units.hpp"

namespace roofcast {
namespace {

constexpr int flop_pipe_count = 4;  // They come first in pipe_ceilings.

std::vector<PipeCeiling> pipe_ceilings(const Device& device, const RooflineWork& work, double sm_cycles_per_second) {
  const auto ceiling = [&](const char* name, double operations, double per_cycle) {
    if (operations > 0 && per_cycle == 0) fail("the {} has no {} instructions of this type", device.title, name);
    const double peak = per_cycle * sm_cycles_per_second;
    return PipeCeiling{name, operations, peak, operations > 0 ? operations / peak : 0};
  };
  const Lanes& lanes = device.lanes;
  return {ceiling("fp16", work.fp16_flops, 4 * lanes.fp16),  // Each does an FMA on a pair.
          ceiling("fp32", work.fp32_flops, 2 * lanes.fp32),
          ceiling("fp64", work.fp64_flops, 2 * lanes.fp64),
          ceiling("tensor", work.tensor_flops, tensor_flops_per_cycle(device.tensor, work.tensor_type)),
          ceiling("integer", work.integer_operations, lanes.integer + lanes.integer_multiply),
          ceiling("special", work.special_operations, lanes.special),
          ceiling("issue", work.warp_instructions, device.architecture.schedulers)};
}

/// Reads and writes cross the crossbar in opposite directions, so the slower of the two sets the rate of their sum.
double l2_peak_bytes_per_cycle(const L2Cache& l2, const RooflineWork& work) {
  const double written = work.l2_bytes > 0 ? std::min(1.0, work.l2_write_bytes / work.l2_bytes) : 0;
  return 1 / std::max((1 - written) / l2.read_bytes_per_cycle, written / l2.write_bytes_per_cycle);
}

std::vector<LevelCeiling> level_ceilings(const Device& device, const RooflineWork& work, double cycles_per_second) {
  const auto ceiling = [](const char* name, const char* counts, double bytes, double peak) {
    return LevelCeiling{name, counts, bytes, peak, bytes / peak};
  };
  const double banks = cycles_per_second * device.sm_count * line_bytes;
  return {ceiling("shared", "bytes through the shared-memory banks", work.shared_bytes, banks),
          ceiling("l1", "bytes through L1, hit or miss", work.l1_bytes, banks),
          ceiling("l2", "sectors that SMs read from or write to L2", work.l2_bytes,
                  l2_peak_bytes_per_cycle(device.l2, work) * cycles_per_second),
          ceiling("dram", "bytes read from or written to DRAM", work.dram_bytes, device.dram.bytes_per_second)};
}

/// The vertical axis has flops at the peak of their mix, or instructions where there are no flops.
void choose_operations(Roofline& result) {
  double flop_seconds = 0;
  for (int pipe = 0; pipe < flop_pipe_count; ++pipe) {
    result.operations += result.pipes[pipe].operations;
    flop_seconds = std::max(flop_seconds, result.pipes[pipe].seconds);
  }
  if (flop_seconds > 0) {
    result.unit = "FLOP";
    result.peak_per_second = result.operations / flop_seconds;
  } else {
    result.unit = "instruction";
    result.operations = result.pipes.back().operations;
    result.peak_per_second = result.pipes.back().peak_per_second;
  }
}

}  // namespace

double tensor_flops_per_cycle(const TensorRates& rates, TensorType type) {
  const std::array<double, tensor_type_count> by_type{rates.f16, rates.f16_f32, rates.tf32,  rates.f64,
                                                      rates.i8,  rates.f8,      rates.f8_f32};
  return by_type[static_cast<int>(type)];
}

Roofline roofline(const Device& device, const RooflineWork& work, double clock_mhz) {
  const double cycles_per_second = clock_mhz * mega;
  Roofline result{.pipes = pipe_ceilings(device, work, cycles_per_second * device.sm_count),
                  .levels = level_ceilings(device, work, cycles_per_second),
                  .bound = "none"};
  choose_operations(result);
  const auto consider = [&](const auto& ceiling) {
    if (ceiling.seconds <= result.seconds) return;
    result.seconds = ceiling.seconds;
    result.bound = ceiling.name;
  };
  for (const PipeCeiling& pipe : result.pipes) consider(pipe);
  for (LevelCeiling& level : result.levels) {
    level.intensity = level.bytes > 0 ? result.operations / level.bytes : 0;
    level.ridge = result.peak_per_second / level.peak_bytes_per_second;
    consider(level);
  }
  return result;
}

}  // namespace roofcast
