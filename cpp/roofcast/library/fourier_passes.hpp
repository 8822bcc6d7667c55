// This is how cuFFT cuts a transform into passes over memory, as the names and times of its kernels show. The stand-in
// needs it too, for the size of the work area.
#pragma once

#include <bit>

#include "roofcast/library/sizes.hpp"

namespace roofcast::library {

struct FourierPass {
  double share = 1;      ///< It reads and writes this share of the complex data.
  double length = 1;     ///< One block does transforms of this length. It is 1 if the pass only moves data.
  double repeats = 1;    ///< It transforms so many points for each that it reads.
  double prime = 2;      ///< It is the length's largest prime factor.
  bool strided = false;  ///< A transform's points are not neighbours in memory.
};

struct FourierPlan {
  std::vector<FourierPass> passes;
  double work_share = 0;  ///< The work area has this size, relative to the complex data.
};

inline std::int64_t largest_prime_factor(std::int64_t number) {
  for (std::int64_t factor = 2; factor * factor <= number;) number % factor == 0 ? number /= factor : ++factor;
  return number;
}

/// Counts the points on the complex side of a transform.
inline double points_of(const Fourier& call) {
  const auto [depth, height, width] = call.size;
  return product(call.batch, depth, height, call.real ? width / 2 + 1 : width);
}

/// Adds the passes along one side.
inline void add_side(FourierPlan& plan, std::int64_t side, int point_bytes, bool strided, double share) {
  // A block holds one contiguous transform, or several strided ones side by side so that it reads whole sectors.
  constexpr double most_block_bytes = 128 << 10, most_strided_bytes = 32 << 10;
  constexpr double most_radix = 127, most_padded_points = 8192;
  // The passes of a longer one take up to so many powers of two each.
  constexpr double even_levels = 12, mixed_levels = 7;
  if (side == 1) return;
  const auto length = static_cast<double>(side), prime = static_cast<double>(largest_prime_factor(side));
  if (prime > most_radix) {
    // Bluestein's algorithm pads to twice the length, and transforms there and back.
    const auto padded = static_cast<double>(std::bit_ceil(2 * static_cast<std::uint64_t>(side) - 1));
    if (padded <= most_padded_points) return plan.passes.push_back({share, padded, 2 * padded / length, 2, strided});
    const double count = std::max(2.0, pieces(std::log2(2 * length), mixed_levels));
    plan.passes.insert(plan.passes.end(), 2 * static_cast<std::size_t>(count),
                       {2 * share, std::pow(2 * length, 1 / count), 1, 7, true});
    plan.work_share += 4 * share;
    return;
  }
  if (length * point_bytes <= (strided ? most_strided_bytes : most_block_bytes))
    return plan.passes.push_back({share, length, 1, prime, strided});
  const double count = std::max(2.0, pieces(std::log2(length), prime == 2 ? even_levels : mixed_levels));
  plan.passes.insert(plan.passes.end(), static_cast<std::size_t>(count),
                     {share, std::pow(length, 1 / count), 1, prime, true});
  plan.work_share = std::max(plan.work_share, share);
}

inline FourierPlan plan_of(const Fourier& call) {
  // Real transforms have kernels of their own up to these sizes.
  constexpr std::int64_t most_real_points = 1300, most_real_bytes = 64 << 10, most_real_radix = 7;
  const auto [depth, height, width] = call.size;
  const int point_bytes = 2 * bytes_of(call.dtype);
  const std::int64_t prime = largest_prime_factor(width);
  const bool is_fused = prime == 2 ? width * bytes_of(call.dtype) <= most_real_bytes
                                   : prime <= most_real_radix && width <= most_real_points;
  FourierPlan plan;
  if (!call.real) {
    add_side(plan, width, point_bytes, false, 1);
  } else if (width % 2 == 0 || is_fused) {
    // Pairs of real numbers are transformed as complex ones, and then told apart.
    add_side(plan, width % 2 == 0 ? width / 2 : width, point_bytes, false, 1);
    if (!is_fused) plan.passes.emplace_back(), plan.work_share = std::max(plan.work_share, 1.0);
  } else {
    // They are made complex first, and half of the result is kept.
    add_side(plan, width, point_bytes, false, 2);
    plan.passes.insert(plan.passes.end(), 2, {1.5});
    plan.work_share += 2;
  }
  add_side(plan, height, point_bytes, true, 1);
  add_side(plan, depth, point_bytes, true, 1);
  if (plan.passes.empty()) plan.passes.emplace_back();
  return plan;
}

}  // namespace roofcast::library
