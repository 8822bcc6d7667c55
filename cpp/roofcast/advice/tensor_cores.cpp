#include <algorithm>
#include <cmath>
#include <set>

#include "roofcast/advice/remedy.hpp"
#include "roofcast/base/format.hpp"
#include "roofcast/library/timing.hpp"
#include "roofcast/workload/program.hpp"

namespace roofcast::advice {
namespace {

/// In a product nearly all arithmetic is multiply-adds.
constexpr double least_fma_share = 0.9;
constexpr double least_side = 32;

/// Returns the FP32 multiply-adds of all threads, and the site of most of them. Returns none if the kernel does much
/// else.
std::pair<double, int> multiply_adds(const Workload& workload) {
  double fused = 0;
  double other = 0;
  double most = 0;
  int site = -1;
  for (const BlockClass& block : workload.classes) {
    const std::vector<double> iterations = iterations_of(block);
    for (std::size_t index = 0; index < iterations.size(); ++index) {
      const Operation& operation = block.operations[index];
      if (operation.pipe == Pipe::tensor) return {0, -1};
      const double results = block.blocks * iterations[index] * operation.count * operation.active_lanes *
                             warps_executing(operation, workload.warps_per_block());
      if (operation.pipe == Pipe::fp32 && operation.flops >= 2) {
        fused += results * operation.flops / 2;
        if (results > most) site = operation.site;
        most = std::max(most, results);
      } else if (operation.flops > 0 || operation.pipe == Pipe::special) {
        other += results;
      }
    }
  }
  return {fused >= least_fma_share * (fused + other) ? fused : 0, site};
}

/// Returns the buffers that blocks read in a loop, each its own part, and that other blocks read again.
std::set<int> shared_operands(const Baseline& baseline) {
  std::set<int> buffers;
  for (const MemoryUse& use : baseline.uses(Space::global)) {
    const auto& steps = use.access->block_steps;
    const auto any_step = [&](bool moves) {
      return std::any_of(steps.begin(), steps.end(),
                         [&](const Step& step) { return step.count > 1 && (step.stride_bytes != 0) == moves; });
    };
    const bool looped = !trips_around(*use.block, use.operation_index).empty();
    if (use.access->direction == Direction::load && looped && any_step(true) && any_step(false))
      buffers.insert(use.access->buffer);
  }
  return buffers;
}

/// A batch of b products takes bmnk multiply-adds on operands of bmk and bkn elements, and has bmn results.
std::optional<library::Gemm> product_in(const Baseline& baseline, double work) {
  const std::set<int> operands = shared_operands(baseline);
  if (operands.size() != 2 || *operands.begin() < 0) return std::nullopt;
  double results = 0;
  for (const MemoryUse& use : baseline.uses(Space::global)) {
    if (use.access->direction == Direction::store) results += use.executions * use.cost.useful_bytes / sizeof(float);
  }
  const auto elements = [&](int buffer) {
    return static_cast<double>(baseline.workload.buffers[buffer].bytes) / sizeof(float);
  };
  const double m = work / elements(*operands.rbegin());
  const double n = work / elements(*operands.begin());
  const double k = work / results;
  const double batch = work / (m * n * k);
  constexpr double tolerance = 0.1;  // An epilogue adds a few multiply-adds.
  if (!std::isfinite(m * n * k) || std::min({m, n, k}) < least_side ||
      std::abs(batch / std::round(batch) - 1) > tolerance)
    return std::nullopt;
  const auto side = [](double estimate) { return std::llround(estimate / 8) * 8; };
  return library::Gemm{side(m), side(n), side(k), std::llround(batch), library::DataType::tf32};
}

}  // namespace

std::optional<Proposal> tensor_cores(const Baseline& baseline) {
  const Scenario& scenario = baseline.scenario;
  const auto [work, site] = multiply_adds(baseline.workload);
  const std::optional<library::Gemm> product = work > 0 ? product_in(baseline, work) : std::nullopt;
  if (!product || scenario.device.tensor.tf32 <= 0) return std::nullopt;
  const double seconds = library::time_of(*product, scenario.device, scenario.conditions).seconds;
  return Proposal{std::max(seconds, baseline.floor.seconds(Keeps::bytes)),
                  formatted("If 10 bits of mantissa do for the inputs, call cuBLAS with TF32, or use mma: this looks "
                            "like a product of about {} x {} x {}, and it leaves the tensor cores idle.",
                            product->m, product->n, product->k),
                  site};
}

}  // namespace roofcast::advice
