#pragma once

#include "roofcast/job/total.hpp"

namespace roofcast {

/// The host is in a range for this long, or a stream runs its work. On one stream, spans nest.
struct RangeSpan {
  const Range* range = nullptr;  ///< It lasts as long as the job's total.
  std::int32_t stream = Turn::host;
  double start_seconds = 0;
  double end_seconds = 0;
};

/// They are on the clock of `total.timeline`, end where that ends, and are outermost first where they start together.
std::vector<RangeSpan> range_spans(const JobTotal& total);

}  // namespace roofcast
