#pragma once

#include <vector>

namespace roofcast::calibration {

using Column = std::vector<double>;

/// Returns the weights of the terms whose sum is nearest to `observed`. Throws if the rows do not determine them.
Column least_squares(const std::vector<Column>& terms, const Column& observed);

struct Line {
  double intercept = 0;
  double slope = 0;
};

Line fitted_line(const Column& x, const Column& y);

}  // namespace roofcast::calibration
