#include "roofcast/sampling/sample.hpp"

#include <algorithm>
#include <cmath>

#include "roofcast/base/format.hpp"
#include "roofcast/sampling/hashing.hpp"

namespace roofcast::sampling {
namespace {

constexpr double least_unsure_picks = 4;
constexpr double slight_share = 0.01;
// A stratum with this share of the work gets two picks, to show whether they differ.
constexpr double large_share = 0.15;
// So does one with this share, if that is much more than its readings showed.
constexpr double notable_share = 0.03;

/// Picks the point whose work is nearest the mean, and of equals the one nearest the middle of the space, which is most
/// likely to have been measured already and to have neighbours like itself.
Pick typical_pick(const Stratum& stratum, const Box& space) {
  const Index middle = space.at(0.5);
  const bool level = stratum.cells.front().work == stratum.cells.back().work;
  Pick best{{}, stratum.points, stratum.position};
  std::pair<double, double> least{INFINITY, INFINITY};
  for (const Cell& cell : stratum.cells) {
    Index index = cell.box.at(0.5);
    std::pair<double, double> distance{level ? 0 : std::abs(cell.work - stratum.work), 0};
    for (int axis = 0; axis < space_axes; ++axis) {
      if (level && stratum.cells.size() > 1)
        index[axis] = std::clamp(middle[axis], cell.box.first[axis], cell.box.last()[axis]);
      distance.second +=
          static_cast<double>(std::abs(index[axis] - middle[axis])) / static_cast<double>(space.count[axis]);
    }
    if (distance >= least) continue;
    least = distance;
    best.index = index;
    best.scale = cell.work > 0 && !stratum.unsure ? stratum.work / cell.work : 1;
  }
  return best;
}

/// Returns a place in [0, 1) anywhere within part `rank` of `count`, which is a power of two. Doubling the count keeps
/// all places, and they mirror each other about the middle, so that a trend cancels.
double place_of(std::int64_t rank, std::int64_t count) {
  if (count == 1) return 0.5;
  if (2 * rank >= count) return 1 - place_of(count - 1 - rank, count);
  const auto parts = static_cast<double>(count);
  if (count == 2) return (3 - std::sqrt(3.0)) / 6;  // Gauss's two points even out a bend as well.
  const double earlier = place_of(rank / 2, count / 2);
  if (static_cast<std::int64_t>(earlier * parts) == rank) return earlier;
  return (static_cast<double>(rank) + chance(rank, count)) / parts;
}

void pick_every_point(const Stratum& stratum, const Box& space, std::vector<Pick>& picks) {
  for (const Cell& cell : stratum.cells) {
    cell.box.for_each(
        [&](const Index& at) { picks.push_back({at, cell.points / cell.box.points(), space.position_of(at)}); });
  }
}

void pick_evenly(const Stratum& stratum, const Box& space, std::int64_t count, std::vector<Pick>& picks) {
  auto cell = stratum.cells.begin();
  double before = 0, work = 0;
  for (std::int64_t rank = 0; rank < count; ++rank) {
    const double place = place_of(rank, count) * stratum.points;
    while (before + cell->points <= place && cell + 1 != stratum.cells.end()) before += cell++->points;
    const Index index = cell->box.at((place - before) / cell->points);
    picks.push_back({index, stratum.points / static_cast<double>(count), space.position_of(index)});
    work += cell->work / static_cast<double>(count);
  }
  for (Pick& each : picks) each.scale = work > 0 && !stratum.unsure ? stratum.work / work : 1;
}

double listed_points(const Stratum& stratum) {
  double points = 0;
  for (const Cell& cell : stratum.cells) points += cell.box.points();
  return points;
}

}  // namespace

std::string thin_sample_warning(double deviation) {
  return formatted(
      "Blocks or iterations differ so much that the sample of them may be {:.0f}% off; predict a smaller launch, which "
      "is counted whole, and scale its time.",
      200 * deviation);
}

Sample::Sample(const Census& census, double count) : census_(census) {
  double work = 0;
  for (const Stratum& stratum : census.strata) work += stratum.points * stratum.work;
  for (const Stratum& stratum : census.strata) {
    const double share = work > 0 ? stratum.points * stratum.work / work : 1;
    const double least = stratum.unsure        ? std::clamp(2 * count / static_cast<double>(census.strata.size()),
                                                            share < slight_share ? 1.0 : 2.0, least_unsure_picks)
                         : share < large_share ? 1
                                               : 2;
    pick(parts_.emplace_back(Part{&stratum, share}), stratum.telling ? 1 : std::max(least, share * count));
  }
}

void Sample::pick(Part& part, double count) const {
  const Stratum& stratum = *part.stratum;
  part.picks.clear();
  part.measured = false;
  part.whole = stratum.telling || (count >= 2 ? 1.5 : 1) * count >= listed_points(stratum);
  if (count < 2) {
    part.picks.push_back(typical_pick(stratum, census_.space));
  } else if (part.whole) {
    pick_every_point(stratum, census_.space, part.picks);
  } else {
    pick_evenly(stratum, census_.space, std::int64_t{1} << std::ilogb(count), part.picks);
  }
}

void Sample::widen(double count, double few_points) {
  std::vector<Part*> open;
  for (Part& part : parts_) {
    if (!part.whole && part.stratum->unsure && part.total() + part.share * total() > slight_share * total())
      open.push_back(&part);
  }
  std::stable_sort(open.begin(), open.end(), [](const Part* a, const Part* b) {
    return a->stratum->points / a->share < b->stratum->points / b->share;
  });
  for (Part* part : open) {
    if (part->stratum->points <= few_points) {
      few_points -= part->stratum->points;
      pick(*part, std::max(part->stratum->points, 2.0));
    } else if (part->share * count >= 2 * static_cast<double>(part->picks.size())) {
      pick(*part, part->share * count);
    }
  }
}

void Sample::measure(const Measure& size_of) {
  std::vector<Pick*> due;
  for (Part& part : parts_) {
    if (std::exchange(part.measured, true)) continue;
    for (Pick& each : part.picks) due.push_back(&each);
  }
  std::stable_sort(due.begin(), due.end(), [](const Pick* a, const Pick* b) { return a->index[0] < b->index[0]; });
  for (Pick* each : due) each->size = each->scale * size_of(each->index);
  for (Part& part : parts_) part.spread = part.measure_spread();
}

void Sample::refine(const Measure& size_of, const std::function<double()>& affordable, bool everywhere) {
  measure(size_of);
  const double all = total();
  for (Part& part : parts_) {
    const bool surprises = part.total() >= std::max(notable_share, 2 * part.share) * all;
    if (surprises && !part.whole && part.picks.size() == 1 && affordable() >= least_unsure_picks)
      pick(part, least_unsure_picks);
  }
  measure(size_of);
  while (everywhere || deviation() > wanted_deviation) {
    const auto gain = [&](const Part& part) {
      const auto picks = static_cast<double>(part.picks.size());
      if (part.whole || picks > affordable()) return 0.0;
      return (everywhere ? part.stratum->points : variance_of(part)) / picks;
    };
    Part& best = *std::max_element(parts_.begin(), parts_.end(),
                                   [&](const Part& a, const Part& b) { return gain(a) < gain(b); });
    const double enough = wanted_deviation * total() / static_cast<double>(parts_.size());
    if (gain(best) == 0 || (!everywhere && variance_of(best) < enough * enough)) return;
    pick(best, 2 * static_cast<double>(best.picks.size()));
    measure(size_of);
  }
}

double Sample::Part::total() const {
  double sum = 0;
  for (const Pick& each : picks) sum += each.points * each.size;
  return sum;
}

// The spread comes from the differences between neighbours, since each pick lies in a part of its own. A steady trend
// cancels in the sample, so with four picks or more it is left out.
double Sample::Part::measure_spread() const {
  const auto count = static_cast<double>(picks.size());
  if (count < 2 || total() == 0) return 0;
  double steps = 0, bends = 0;
  for (std::size_t i = 1; i < picks.size(); ++i) {
    steps += std::pow(picks[i].size - picks[i - 1].size, 2) / (2 * (count - 1));
    if (i > 1) bends += std::pow(picks[i].size - 2 * picks[i - 1].size + picks[i - 2].size, 2) / (6 * (count - 2));
  }
  const double of_one = count < 4 ? steps : std::min(steps, bends);
  return of_one / std::pow(total() / stratum->points, 2);
}

// Two or four picks often agree by luck, so unsure strata also go by what the others show.
double Sample::variance_of(const Part& part) const {
  constexpr double borrowed_picks = 4;
  const auto count = static_cast<double>(part.picks.size());
  if (count >= part.stratum->points || part.stratum->telling) return 0;
  double spreads = 0, weights = 0;
  for (const Part& other : parts_) {
    const double weight =
        other.stratum->unsure && part.stratum->unsure ? other.share * static_cast<double>(other.picks.size() > 1) : 0;
    spreads += weight == 0 ? 0 : weight * other.spread;
    weights += weight;
  }
  const double spread =
      weights == 0 ? part.spread
                   : ((count - 1) * part.spread + borrowed_picks * spreads / weights) / (count - 1 + borrowed_picks);
  // The expectation fades as the picks tell more.
  const double expected = part.stratum->unsure ? std::pow(census_.unsure_spread / count, 2) : 0;
  return (spread + expected) * std::pow(part.total(), 2) * (1 / count - 1 / part.stratum->points);
}

std::vector<Pick> Sample::picks() const {
  std::vector<Pick> all;
  for (const Part& part : parts_) all.insert(all.end(), part.picks.begin(), part.picks.end());
  return all;
}

double Sample::total() const {
  double sum = 0;
  for (const Part& part : parts_) sum += part.total();
  return sum;
}

double Sample::variance() const {
  const double mean = total() / census_.space.points();
  double sum = 0;
  for (const Part& part : parts_)
    sum += variance_of(part) + part.stratum->points_variance * std::pow(part.total() / part.stratum->points - mean, 2);
  return sum;
}

double Sample::deviation() const { return total() > 0 ? std::sqrt(variance()) / total() : 0; }

bool Sample::covers_all() const {
  return std::all_of(parts_.begin(), parts_.end(), [&](const Part& part) {
    return (part.stratum->telling && census_.complete) ||
           static_cast<double>(part.picks.size()) >= part.stratum->points;
  });
}

}  // namespace roofcast::sampling
