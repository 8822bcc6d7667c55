#pragma once

#include <limits>

#include "roofcast/expression/operators.hpp"

namespace roofcast::description {

/// Bounds a value. Both ends are included.
struct Range {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();

  [[nodiscard]] bool always_true() const { return low > 0 || high < 0; }
  [[nodiscard]] bool always_false() const { return low == 0 && high == 0; }

  /// Adds `factor` times a value in `other`. The factor is not 0.
  void add(const Range& other, double factor) {
    low += factor * (factor > 0 ? other.low : other.high);
    high += factor * (factor > 0 ? other.high : other.low);
  }
};

/// Returns bounds on an operator's result, which may be wider than need be.
Range range_of(expression::Op op, bool real, const Range& first, const Range& second, const Range& third);

}  // namespace roofcast::description
