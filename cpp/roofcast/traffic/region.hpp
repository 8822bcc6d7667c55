#pragma once

#include <cstdint>
#include <vector>

#include "roofcast/base/geometry.hpp"

namespace roofcast {

/// Holds the bytes [begin, end).
struct Interval {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

/// Sorts the intervals and joins those that overlap or are adjacent.
void normalise(std::vector<Interval>& intervals);

struct Repeat {
  double count = 1;
  std::int64_t stride_bytes = 0;

  bool operator==(const Repeat&) const = default;
};

/// A region is a set of addresses: the intervals, at every sum of multiples of the repeats' strides.
struct Region {
  std::vector<Interval> intervals;  ///< They are normalised.
  std::vector<Repeat> repeats;
  /// This is the bitwise or of the strides that move the whole region, which decide its alignment.
  std::int64_t shifts = 0;
  double scale = 1;  ///< Each covered unit counts for this much.
};

/// This is the row size of HBM2 and HBM3 pseudo-channels (JEDEC JESD235, JESD238); GDDR rows are at least as long.
inline constexpr int dram_row_bytes = 1024;

/// Holds the distinct units of each size that a set accesses, as the mean over its alignments.
struct Coverage {
  double sectors = 0;
  double whole_sectors = 0;
  double bursts = 0;  ///< A burst is one access to DRAM.
  double lines = 0;
  double rows = 0;

  void add(const Coverage& other, double times = 1);
};

/// Measures the union of the regions, at a cost that does not grow with the counts.
Coverage coverage(std::vector<Region> regions, int burst_bytes);

}  // namespace roofcast
