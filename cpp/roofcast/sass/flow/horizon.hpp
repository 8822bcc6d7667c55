#pragma once

#include <vector>

#include "roofcast/sass/run/machine.hpp"

namespace roofcast::sass {

inline constexpr i64 never = i64{1} << 50;

/// Takes a comparison in two successive iterations, whose operands go on in equal steps. Lowers each thread's entry in
/// `further` to the number of iterations after the later one that have the same outcome.
void limit_by_comparison(const Comparison& earlier, const Comparison& later, const Mask& mask,
                         std::vector<i64>& further);

/// Tells whether two integer operands have moved apart, for the first thread that compared them both times.
bool recedes(const Comparison& earlier, const Comparison& later);

/// Tells whether the operands were in the same order both times, for all threads.
bool keeps_order(const Comparison& earlier, const Comparison& later);

/// Tells whether three floats lie equally far apart, but for their rounding.
bool steps_evenly(double first, double second, double third);

/// Tells whether the difference of the operands changed by the same amount twice.
bool moves_evenly(const Comparison& first, const Comparison& second, const Comparison& third, const Mask& mask);

}  // namespace roofcast::sass
