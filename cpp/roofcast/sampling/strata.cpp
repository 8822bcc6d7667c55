#include "roofcast/sampling/strata.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "roofcast/sampling/clusters.hpp"
#include "roofcast/sampling/hashing.hpp"

namespace roofcast::sampling {
namespace {

constexpr std::size_t max_cells = 2048;  // The limit holds for one stratum.
constexpr std::size_t max_keys_and_levels = 1024;
constexpr double negligible_work = 0.002;

/// A doubling has four levels, from a float's exponent and the first two bits after it.
int work_level(double work) { return static_cast<int>(std::bit_cast<std::uint32_t>(static_cast<float>(work)) >> 21); }

/// One of the two stands for both, by a chance that follows their points.
void absorb_cell(Cell& kept, const Cell& other, std::uint64_t seed) {
  const double points = kept.points + other.points;
  if (chance(seed, 0) * points < other.points) kept = other;
  kept.points = points;
}

void absorb_stratum(Stratum& into, Stratum&& other) {
  const double share = other.points / (into.points + other.points);
  into.telling &= other.telling && other.key == into.key;
  into.same_key &= other.same_key && other.key == into.key;
  into.unsure |= other.unsure || !into.same_key;
  into.points += other.points;
  into.points_variance += other.points_variance;
  into.work += (other.work - into.work) * share;
  into.position += (other.position - into.position) * share;
  into.cells.insert(into.cells.end(), other.cells.begin(), other.cells.end());
}

void join_by_work(std::span<Stratum> strata, std::size_t limit, std::vector<Stratum>& result) {
  std::vector<Weighted> items;
  for (const Stratum& stratum : strata) items.push_back({stratum.points, stratum.work});
  for (const Cluster& cluster : cluster_by_size(items, limit, negligible_work)) {
    Stratum& whole = result.emplace_back(Stratum{.key = strata[cluster.typical].key});
    for (const std::size_t member : cluster.members) absorb_stratum(whole, std::move(strata[member]));
    const auto less_work = [](const Cell& a, const Cell& b) { return a.work < b.work; };
    if (!std::is_sorted(whole.cells.begin(), whole.cells.end(), less_work))
      std::stable_sort(whole.cells.begin(), whole.cells.end(), less_work);
  }
}

/// A few points with little to do, such as a grid's corners, count as those of the stratum with the next most work.
void drop_slight(std::vector<Stratum>& strata, double all_points) {
  constexpr double much_more = 20;
  double spare_work = 0;  // All of them together may misstate this much.
  for (const Stratum& stratum : strata) spare_work += 2 * negligible_work * stratum.points * stratum.work;
  for (std::size_t i = strata.size(); i-- > 0;) {
    const Stratum& slight = strata[i];
    if (slight.unsure || slight.points > negligible_work * all_points) continue;
    Stratum* host = nullptr;
    for (Stratum& other : strata) {
      const bool fits = other.points > much_more * slight.points && other.work >= slight.work;
      if (fits && (host == nullptr || other.work < host->work)) host = &other;
    }
    if (host == nullptr || slight.points * host->work > spare_work) continue;
    spare_work -= slight.points * host->work;
    for (Cell& cell : host->cells) cell.points *= 1 + slight.points / host->points;
    host->points += slight.points;
    strata.erase(strata.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

}  // namespace

void Strata::add(const Cell& cell, const Reading& reading, bool drawn) {
  std::pair name{reading.key, work_level(cell.work)};
  const bool overflows = by_key_and_level_.size() >= max_keys_and_levels && !by_key_and_level_.contains(name);
  if (overflows) name.first = 0;
  auto& [stratum, least_cell_points] = by_key_and_level_[name];
  stratum.key = name.first;
  stratum.telling &= reading.telling && !overflows;
  stratum.same_key &= !overflows;
  stratum.unsure |= reading.unsure || overflows;
  stratum.points += cell.points;
  if (drawn) stratum.points_variance += cell.points * (cell.points - 1);
  const double share = cell.points / stratum.points;
  stratum.work += (cell.work - stratum.work) * share;
  const double position = (space_.position_of(cell.box.first) + space_.position_of(cell.box.last())) / 2;
  stratum.position += (position - stratum.position) * share;

  std::vector<Cell>& cells = stratum.cells;
  if (!cells.empty() && cells.back().points < least_cell_points) return absorb_cell(cells.back(), cell, ++cells_added_);
  cells.push_back(cell);
  if (cells.size() < max_cells) return;
  for (std::size_t i = 0; i < max_cells / 2; ++i)
    absorb_cell(cells[i] = cells[2 * i], cells[2 * i + 1], ++cells_added_);
  cells.resize(max_cells / 2);
  least_cell_points = stratum.points / static_cast<double>(cells.size());
}

std::vector<Stratum> Strata::joined(std::size_t limit) && {
  std::vector<Stratum> all, result;
  for (auto& [name, growing] : by_key_and_level_) all.push_back(std::move(growing.stratum));
  drop_slight(all, space_.points());
  std::vector<std::size_t> key_starts;
  double work = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i == 0 || all[i].key != all[i - 1].key) key_starts.push_back(i);
    work += all[i].points * all[i].work;
  }
  if (key_starts.size() > limit) {
    join_by_work(all, limit, result);
    return result;
  }
  // Each key has one stratum, and the rest of the limit goes by their work.
  const auto spare = static_cast<double>(limit - key_starts.size());
  key_starts.push_back(all.size());
  for (std::size_t i = 1; i < key_starts.size(); ++i) {
    const std::span<Stratum> own(all.data() + key_starts[i - 1], all.data() + key_starts[i]);
    double own_work = 0;
    for (const Stratum& stratum : own) own_work += stratum.points * stratum.work;
    join_by_work(own, 1 + static_cast<std::size_t>(std::ceil(work > 0 ? spare * own_work / work : 0)), result);
  }
  return result;
}

}  // namespace roofcast::sampling
