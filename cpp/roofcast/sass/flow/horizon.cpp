#include "roofcast/sass/flow/horizon.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace roofcast::sass {
namespace {

bool compares_pairs(const Comparison& comparison) { return comparison.effect->input_count > 3; }

i64 operand_of(const Comparison& comparison, std::size_t side, int thread) {
  const auto& operands = comparison.operands;
  if (compares_pairs(comparison)) {
    // Values stay far from the ends of the range, so that no difference overflows.
    const auto value = static_cast<i64>(joined_words(operands[2 * side], operands[2 * side + 1], thread));
    constexpr i64 bound = i64{1} << 60;
    return value < 0 && (comparison.relation & as_unsigned) != 0 ? bound : std::clamp(value, -bound, bound);
  }
  const u32 word = operands[side][thread];
  return (comparison.relation & as_unsigned) != 0 ? i64{word} : i64{static_cast<i32>(word)};
}

i64 gap_of(const Comparison& comparison, int thread) {
  return operand_of(comparison, 0, thread) - operand_of(comparison, 1, thread);
}

/// A change of a 32-bit value is the same whichever way it wraps around.
i64 as_change(const Comparison& comparison, i64 change) {
  return compares_pairs(comparison) ? change : static_cast<i32>(change);
}

i64 until_wrap(const Comparison& earlier, const Comparison& later, int thread) {
  const i64 lowest = (later.relation & as_unsigned) != 0 ? 0 : std::numeric_limits<i32>::min();
  i64 further = never;
  for (std::size_t side = 0; side < 2 && !compares_pairs(later); ++side) {
    const i64 value = operand_of(later, side, thread),
              step = as_change(later, value - operand_of(earlier, side, thread));
    if (step != 0)
      further = std::min(further, step > 0 ? (lowest + 0xffffffff - value) / step : (lowest - value) / step);
  }
  return further;
}

double real_gap_of(const Comparison& comparison, int thread) {
  if (const auto& words = comparison.operands; compares_pairs(comparison)) {
    return std::bit_cast<double>(joined_words(words[0], words[1], thread)) -
           std::bit_cast<double>(joined_words(words[2], words[3], thread));
  }
  return double{std::bit_cast<float>(comparison.operands[0][thread])} -
         std::bit_cast<float>(comparison.operands[1][thread]);
}

i64 until_reals_cross(const Comparison& earlier, const Comparison& later, int thread) {
  const double gap = real_gap_of(later, thread);
  const double iterations = gap / (real_gap_of(earlier, thread) - gap);
  return iterations >= 0 && iterations < static_cast<double>(never) ? static_cast<i64>(iterations) : never;
}

i64 same_outcome_for(const Comparison& earlier, const Comparison& later, int thread) {
  if (later.is_real()) return until_reals_cross(earlier, later, thread);
  i64 gap = gap_of(later, thread);
  const i64 step = as_change(later, gap - gap_of(earlier, thread));
  const u32 relation = later.relation;
  const bool if_less = (relation & when_less) != 0, if_equal = (relation & when_equal) != 0;
  if (step == 0) return never;
  if (if_less == ((relation & when_greater) != 0)) {
    if (gap == 0) return 0;
    gap = as_change(later, gap);
    return (gap < 0) != (step < 0) && gap % step == 0 ? std::min(-gap / step - 1, never) : never;
  }
  if (if_less == if_equal) --gap;  // Now the outcome is whether the gap is negative.
  if ((gap < 0) == (step < 0)) return until_wrap(earlier, later, thread);
  return std::min(gap < 0 ? (-gap - 1) / step : gap / -step, never);
}

bool is_uniform(const Comparison& comparison) {
  return std::all_of(comparison.operands.begin(), comparison.operands.end(),
                     [](const Value& value) { return value.uniform(); });
}

}  // namespace

void limit_by_comparison(const Comparison& earlier, const Comparison& later, const Mask& mask,
                         std::vector<i64>& further) {
  const bool alike = is_uniform(earlier) && is_uniform(later);
  const i64 common = alike ? same_outcome_for(earlier, later, 0) : 0;
  Mask both = mask;
  for_each_bit(mask.warps, [&](int warp) {
    both.set_warp(warp, mask.lanes[warp] & earlier.mask.lanes[warp] & later.mask.lanes[warp]);
  });
  both.for_each([&](int thread) {
    further[thread] = std::min(further[thread], alike ? common : same_outcome_for(earlier, later, thread));
  });
}

bool recedes(const Comparison& earlier, const Comparison& later) {
  const Mask both = earlier.mask.within(later.mask);
  return !later.is_real() && both.any() &&
         std::abs(gap_of(later, both.first())) > std::abs(gap_of(earlier, both.first()));
}

bool keeps_order(const Comparison& earlier, const Comparison& later) {
  const auto order = [](const Comparison& of, int thread) {
    return (of.is_real() ? real_gap_of(of, thread) : static_cast<double>(gap_of(of, thread))) <=> 0.0;
  };
  if (is_uniform(earlier) && is_uniform(later)) return order(earlier, 0) == order(later, 0);
  bool same = true;
  later.mask.within(earlier.mask).for_each([&](int thread) { same &= order(earlier, thread) == order(later, thread); });
  return same;
}

bool steps_evenly(double first, double second, double third) {
  constexpr double rounding = 0.02;
  return std::abs((third - second) - (second - first)) <= rounding * std::abs(third - second);
}

bool moves_evenly(const Comparison& first, const Comparison& second, const Comparison& third, const Mask& mask) {
  bool even = true;
  mask.for_each([&](int thread) {
    even &= third.is_real()
                ? steps_evenly(real_gap_of(first, thread), real_gap_of(second, thread), real_gap_of(third, thread))
                : gap_of(third, thread) - gap_of(second, thread) == gap_of(second, thread) - gap_of(first, thread);
  });
  return even;
}

}  // namespace roofcast::sass
