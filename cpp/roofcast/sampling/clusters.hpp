#pragma once

#include <cstddef>
#include <vector>

namespace roofcast::sampling {

/// Stands for `weight` pieces of work of one size: blocks, or iterations.
struct Weighted {
  double weight = 0;
  double size = 0;
  double accesses = 0;      ///< It tells apart work of one size and another kind.
  bool apart = false;       ///< Such work joins no other sort, however alike in size.
  double instructions = 0;  ///< This part of the size is no traffic, where that is known.
};

struct Cluster {
  std::vector<std::size_t> members;
  std::size_t typical = 0;  ///< This member is nearest the mean, and the earliest on a tie.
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

/// A workload's classes of block usually have this limit.
inline constexpr std::size_t usual_classes = 6;

}  // namespace roofcast::sampling
