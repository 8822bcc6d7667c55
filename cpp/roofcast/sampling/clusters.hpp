#pragma once

#include <cstddef>
#include <vector>

namespace roofcast::sampling {

/// Something that stands for `weight` pieces of work of one size: blocks, or iterations.
struct Weighted {
  double weight = 0;
  double size = 0;
  double accesses = 0;      ///< tells apart work of one size and another kind
  bool apart = false;       ///< such work joins no other sort, however alike in size
  double instructions = 0;  ///< the part of the size that is no traffic, where that is known
};

struct Cluster {
  std::vector<std::size_t> members;
  std::size_t typical = 0;  ///< the member that is nearest the mean, the earliest on a tie
  double weight = 0;
  double mean_size = 0;
  double mean_accesses = 0;
  bool apart = false;
  double mean_instructions = 0;
};

/// Joins items of like size and accesses, by Ward's criterion, until at most `limit` clusters are left. It also joins
/// those whose difference changes the total by less than the share `negligible`, unless the rarer is much the larger.
std::vector<Cluster> cluster_by_size(const std::vector<Weighted>& items, std::size_t limit, double negligible);

/// Puts the weightiest first, and allows up to four times the limit where the typical members would misstate a total.
/// With `scaled`, each of them will be scaled to its cluster's mean size.
std::vector<Cluster> faithful_clusters(const std::vector<Weighted>& items, std::size_t limit, double negligible,
                                       bool scaled = false);

/// The usual limit for a workload's classes of block.
inline constexpr std::size_t usual_classes = 6;

}  // namespace roofcast::sampling
