// This file times cuFFT's passes.
#include "roofcast/library/fourier_passes.hpp"
#include "roofcast/library/pass.hpp"

namespace roofcast::library {
namespace {

constexpr double level_flops = 5;         // This is the usual count, for each point and power of two.
constexpr double level_instructions = 3;  // Some of those flops are fused.
constexpr double most_plain_radix = 7;    // A larger prime's butterfly is a product with a matrix.
constexpr double strided_tile_bytes = 32 << 10;

}  // namespace

Stages stages_of(const Fourier& call, const Setting& setting) {
  const FourierCosts& costs = setting.costs.fourier;
  const FourierPlan plan = plan_of(call);
  const double point_bytes = 2 * bytes_of(call.dtype), data_bytes = points_of(call) * point_bytes;
  const double lost_share = 1 - l2_kept_share((2 + plan.work_share) * data_bytes, setting.device.l2);
  Stages stages;
  for (const auto& [share, length, repeats, prime, strided] : plan.passes) {
    const double bytes = share * data_bytes, levels = std::log2(length);
    const double points = share * points_of(call) * repeats;
    const double weighted_levels = levels * (prime > 2 ? 1 + costs.mixed_radix_loss : 1) +
                                   (prime > most_plain_radix ? prime * costs.prime_levels : 0);
    // The longer a strided transform is, the fewer of them a block holds, and the shorter are the runs that it reads.
    const double narrowness = strided ? 1 + costs.narrow_loss * length * point_bytes / strided_tile_bytes : 1;
    const double missing_share = stages.empty() ? 1 - setting.cached_shares.front() : lost_share;
    const Pass pass{.name = length > 1 ? "transform" : "reordering",
                    .elements = points * weighted_levels * point_bytes / bytes_of(DataType::c32),
                    .read_bytes = bytes * narrowness,
                    .written_bytes = bytes * narrowness,
                    .dram = {bytes * missing_share * narrowness, bytes * lost_share * narrowness},
                    .fp64_instructions = call.dtype == DataType::f64 ? points * levels * level_instructions : 0,
                    .path_cycles = length * costs.block_point_cycles};
    stages.push_back(stage_of(pass, setting.costs.fourier_pass, setting));
  }
  std::ranges::stable_sort(stages, std::greater(), &Stage::seconds);
  stages.front().flops = level_flops * points_of(call) * std::log2(volume(call.size));
  return stages;
}

}  // namespace roofcast::library
