#pragma once

#include <vector>

namespace roofcast {

/// Describes data from which a cache's users draw lines at random.
struct Demand {
  double region_bytes = 0;
  double drawn_bytes = 0;  ///< They are drawn in a span of time that is the same for all demands.
};

/// Returns for each demand the share of its region that a cache holds beside the others and beside lines that only
/// stream through. A line stays for one common time after its last use (Che, Tung and Wang, IEEE JSAC 20(7), 2002), so
/// a small table that is read often keeps its place against a large one.
std::vector<double> resident_shares(const std::vector<Demand>& demands, double streamed_bytes, double capacity_bytes);

}  // namespace roofcast
