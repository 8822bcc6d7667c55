#include "roofcast/sampling/clusters.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

namespace roofcast::sampling {
namespace {

void absorb(Cluster& into, const Cluster& other) {
  const double share = other.weight / (into.weight + other.weight);
  into.mean_size += (other.mean_size - into.mean_size) * share;
  into.mean_accesses += (other.mean_accesses - into.mean_accesses) * share;
  into.mean_instructions += (other.mean_instructions - into.mean_instructions) * share;
  into.weight += other.weight;
  into.members.insert(into.members.end(), other.members.begin(), other.members.end());
}

/// Sorts by size, and joins equal items, and near ones too where there are very many.
std::vector<Cluster> first_clusters(const std::vector<Weighted>& items) {
  constexpr std::size_t many = 64;
  std::vector<Cluster> singles, clusters;
  for (std::size_t i = 0; i < items.size(); ++i)
    singles.push_back(
        {{i}, i, items[i].weight, items[i].size, items[i].accesses, items[i].apart, items[i].instructions});
  std::stable_sort(singles.begin(), singles.end(),
                   [](const Cluster& a, const Cluster& b) { return a.mean_size < b.mean_size; });
  for (double near = 0; clusters.empty() && !singles.empty(); near = 2 * near + 0.02) {
    for (const Cluster& single : singles) {
      const auto too_small = [&](const Cluster& each) { return single.mean_size > each.mean_size * (1 + near); };
      const auto fits = [&](const Cluster& each) {
        return too_small(each) ||
               (each.apart == single.apart &&
                std::abs(single.mean_accesses - each.mean_accesses) <=
                    near * std::max(single.mean_accesses, each.mean_accesses) &&
                std::abs(single.mean_instructions - each.mean_instructions) <= near * single.mean_size);
      };
      const auto found = std::find_if(clusters.rbegin(), clusters.rend(), fits);
      found == clusters.rend() || too_small(*found) ? clusters.push_back(single) : absorb(*found, single);
      if (clusters.size() > many) break;
    }
    if (clusters.size() > many) clusters.clear();
  }
  return clusters;
}

}  // namespace

std::vector<Cluster> cluster_by_size(const std::vector<Weighted>& items, std::size_t limit, double negligible) {
  constexpr double much_larger = 1.5;
  std::vector<Cluster> clusters = first_clusters(items);
  double total = 0, accesses = 0;
  for (const Weighted& item : items) {
    total += item.weight * item.size;
    accesses += item.weight * item.accesses;
  }
  // An error in either counts by its share of that one's total.
  const double access_size = accesses > 0 ? total / accesses : 0;
  const auto distance = [&](const Cluster& from, double size, double accessing, double instructions) {
    return std::max({std::abs(size - from.mean_size), access_size * std::abs(accessing - from.mean_accesses),
                     std::abs(instructions - from.mean_instructions)});
  };
  while (clusters.size() > 1) {
    std::pair<std::size_t, std::size_t> best;
    double least = std::numeric_limits<double>::infinity();
    for (std::size_t j = 1; j < clusters.size(); ++j) {
      for (std::size_t i = access_size > 0 ? 0 : j - 1; i < j; ++i) {
        const Cluster &small = clusters[i], &large = clusters[j];
        if (small.apart != large.apart) continue;
        const double gap = distance(small, large.mean_size, large.mean_accesses, large.mean_instructions);
        const bool stands_out = large.weight < small.weight && large.mean_size > much_larger * small.mean_size;
        const bool harmless = !stands_out && gap * std::min(small.weight, large.weight) < negligible * total;
        const double loss = gap * gap * small.weight * large.weight / (small.weight + large.weight);
        if ((harmless || clusters.size() > limit) && loss < least)
          std::tie(best, least) = std::pair{std::pair{i, j}, loss};
      }
    }
    if (best.second == 0) break;
    absorb(clusters[best.first], clusters[best.second]);
    clusters.erase(clusters.begin() + static_cast<std::ptrdiff_t>(best.second));
  }
  for (Cluster& cluster : clusters) {
    const auto rank = [&](std::size_t i) {
      return std::pair{distance(cluster, items[i].size, items[i].accesses, items[i].instructions), i};
    };
    cluster.typical = *std::min_element(cluster.members.begin(), cluster.members.end(),
                                        [&](std::size_t a, std::size_t b) { return rank(a) < rank(b); });
  }
  return clusters;
}

std::vector<Cluster> faithful_clusters(const std::vector<Weighted>& items, std::size_t limit, double negligible,
                                       bool scaled) {
  constexpr double tolerated_error = 0.015;
  std::vector<Cluster> clusters;
  const auto misstates = [&](double Weighted::* typical, double Cluster::* mean) {
    double stated = 0, total = 0;
    for (const Cluster& cluster : clusters) {
      stated += cluster.weight * (items[cluster.typical].*typical) *
                (scaled ? cluster.mean_size / items[cluster.typical].size : 1);
      total += cluster.weight * (cluster.*mean);
    }
    return std::abs(stated - total) > tolerated_error * total;
  };
  for (const std::size_t more : {limit, limit * 4 / 3, 2 * limit, 4 * limit}) {
    clusters = cluster_by_size(items, more, negligible);
    if (!misstates(&Weighted::size, &Cluster::mean_size) && !misstates(&Weighted::accesses, &Cluster::mean_accesses) &&
        !misstates(&Weighted::instructions, &Cluster::mean_instructions))
      break;
    negligible /= 2;
  }
  std::stable_sort(clusters.begin(), clusters.end(),
                   [](const Cluster& a, const Cluster& b) { return a.weight * a.mean_size > b.weight * b.mean_size; });
  return clusters;
}

}  // namespace roofcast::sampling
