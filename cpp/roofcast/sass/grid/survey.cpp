#include "roofcast/sass/grid/survey.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "roofcast/sass/grid/lattice.hpp"

namespace roofcast::sass {
namespace {

constexpr Effort enumerating_effort = millisecond;   // up to which every distinct block is run
constexpr Effort checking_effort = 4 * millisecond;  // beyond which a few alike blocks are proof enough
constexpr Effort surveying_effort = 56 * millisecond;
constexpr double wanted_error = 0.005;      // of the total, where work varies along one axis
constexpr double wanted_deviation = 0.015;  // of a sample's mean
constexpr double negligible_share = 0.002;

double blocks_in(const Box& box) {
  return std::accumulate(box.begin(), box.end(), 1.0, [](double product, const Range& range) {
    return product * static_cast<double>(range.count());
  });
}

BlockIndex middle_of(const Box& box) { return {box[0].middle(), box[1].middle(), box[2].middle()}; }

bool alike(const Probe& a, const Probe& b) { return std::abs(a.size - b.size) <= 1e-6 * a.size; }

class Survey {
 public:
  explicit Survey(Probes& probes) : probes_(probes) {}

  std::vector<Share> run() {
    const Probe& middle = probes_.at(probes_.middle());
    Box box = steering_box();
    if (blocks_in(box) > 1) {  // the middle block may leave before it meets all that steers
      probes_.at({box[0].first, box[1].first, box[2].first});
      box = steering_box();
    }
    const auto axes = std::count_if(box.begin(), box.end(), [](const Range& range) { return range.count() > 1; });
    if (blocks_in(box) <= static_cast<double>(std::max<i64>(probes_.affordable(enumerating_effort), 3))) {
      enumerate(box);
    } else if (axes == 1 && !irregular()) {
      integrate(box);
    } else if (!take_edges(box, middle)) {
      sample(box, axes == 1);
    }
    double total = 0;
    for (const Share& share : shares_) total += share.blocks;
    for (Share& share : shares_) share.blocks *= static_cast<double>(probes_.world.launch.grid.count()) / total;
    const auto remoteness = [&](const Share& share) {
      return share.probe == &middle ? -1 : std::abs(probes_.position_of(share.probe->index) - 0.5);
    };
    std::stable_sort(shares_.begin(), shares_.end(),
                     [&](const Share& a, const Share& b) { return remoteness(a) < remoteness(b); });
    return shares_;
  }

 private:
  [[nodiscard]] Box steering_box() const {
    Box box;
    for (int axis = 0; axis < origin::grid_axes; ++axis) {
      const bool steers = (probes_.steering & origin::varies(axis)) != 0;
      box[axis] = steers ? Range{0, probes_.grid[axis] - 1} : Range{probes_.middle()[axis], probes_.middle()[axis]};
    }
    return box;
  }

  [[nodiscard]] bool irregular() const { return (probes_.steering & origin::any_block << origin::curve_shift) != 0; }
  void add(const BlockIndex& index, double blocks) { shares_.push_back({&probes_.at(index), blocks}); }

  void enumerate(const Box& box) {
    for (i64 z = box[2].first; z <= box[2].last; ++z) {
      for (i64 y = box[1].first; y <= box[1].last; ++y) {
        for (i64 x = box[0].first; x <= box[0].last; ++x) add({x, y, z}, 1);
      }
    }
  }

  /// The trapezoid rule along one axis, halving the interval that is most in doubt. It finds steps by bisection.
  void integrate(const Box& box) {
    constexpr double fine_enough = 8;  // parts of a slope
    const auto axis = static_cast<int>(
        std::find_if(box.begin(), box.end(), [](const Range& range) { return range.count() > 1; }) - box.begin());
    const auto index_at = [&](i64 position) { return moved_to(middle_of(box), axis, position); };
    const auto size_at = [&](i64 position) { return probes_.at(index_at(position)).size; };
    std::vector<i64> points{0, box[axis].middle(), box[axis].last};
    while (true) {
      double total = 0, worst = 0;
      std::size_t split = 0;
      for (std::size_t i = 1; i < points.size(); ++i) {
        const auto length = static_cast<double>(points[i] - points[i - 1]);
        const double rise = size_at(points[i]) - size_at(points[i - 1]);
        total += length * (size_at(points[i]) - rise / 2);
        const std::size_t other = i > 1 ? i - 1 : i + 1;
        const double slope_beside = (size_at(points[other]) - size_at(points[other - 1])) /
                                    static_cast<double>(points[other] - points[other - 1]);
        const bool is_short = length * fine_enough <= static_cast<double>(box[axis].count());
        const double doubt =
            (length - 1) / 2 * std::min(std::abs(rise), is_short ? std::abs(rise - slope_beside * length) : INFINITY);
        if (doubt > worst) std::tie(worst, split) = std::pair{doubt, i};
      }
      if (worst <= wanted_error * total || probes_.affordable(surveying_effort) == 0) break;
      points.insert(points.begin() + static_cast<std::ptrdiff_t>(split), next_point(points, split));
    }
    for (std::size_t i = 0; i < points.size(); ++i) {
      const i64 before = i == 0 ? points[0] - 1 : points[i - 1],
                after = i + 1 == points.size() ? points[i] + 1 : points[i + 1];
      add(index_at(points[i]), static_cast<double>(after - before) / 2);
    }
  }

  /// The block next to an end of the grid comes first, since most often only the end itself differs.
  static i64 next_point(const std::vector<i64>& points, std::size_t split) {
    if (split == 1) return 1;
    return split + 1 == points.size() ? points.back() - 1 : (points[split - 1] + points[split]) / 2;
  }

  /// If all blocks but those at the grid's faces are alike, takes one of each face, edge and corner.
  bool take_edges(const Box& box, const Probe& middle) {
    std::array<std::vector<Range>, origin::grid_axes> parts;
    Box inner = box;
    for (int axis = 0; axis < origin::grid_axes; ++axis) {
      Range& range = inner[axis];
      const auto differs = [&](i64 position) {
        return !alike(middle, probes_.at(moved_to(middle.index, axis, position)));
      };
      if (differs(range.first)) parts[axis].push_back({range.first, range.first++});
      if (differs(range.last)) parts[axis].push_back({range.last, range.last--});
      parts[axis].insert(parts[axis].begin(), range);
    }
    for (const BlockIndex& index :
         irregular() ? lattice(inner, probes_.affordable(checking_effort) >= 12 ? 12 : 4) : corners(inner)) {
      if (probes_.affordable(surveying_effort) > 0 && !alike(middle, probes_.at(index))) return false;
    }
    for (const Range& z : parts[2]) {
      for (const Range& y : parts[1]) {
        for (const Range& x : parts[0]) add_part({x, y, z}, inner, middle.index, blocks_in(box));
      }
    }
    return true;
  }

  /// A part where faces meet is too small to be worth a probe of its own, and counts as one of them.
  void add_part(const Box& part, const Box& inner, BlockIndex index, double all_blocks) {
    const bool worth_it = blocks_in(part) > negligible_share * all_blocks && probes_.affordable(surveying_effort) > 0;
    for (int axis = 0; axis < origin::grid_axes; ++axis) {
      if (part[axis].first == inner[axis].first) continue;
      index[axis] = part[axis].first;
      if (!worth_it) break;
    }
    add(index, blocks_in(part));
  }

  static std::vector<BlockIndex> corners(const Box& box) {
    std::vector<BlockIndex> indices;
    for (const u32 corner : {0b000, 0b111, 0b001, 0b110}) {
      BlockIndex& index = indices.emplace_back();
      for (int axis = 0; axis < origin::grid_axes; ++axis)
        index[axis] = corner >> axis & 1 ? box[axis].last : box[axis].first;
    }
    return indices;
  }

  /// The variance of the sizes, relative to their mean. Along a line, a steady trend does no harm and is left out.
  double relative_variance(const std::vector<BlockIndex>& indices, bool on_a_line) {
    std::vector<double> sizes;
    sizes.reserve(indices.size());
    for (const BlockIndex& index : indices) sizes.push_back(probes_.at(index).size);
    const auto count = static_cast<double>(sizes.size());
    const double mean = std::accumulate(sizes.begin(), sizes.end(), 0.0) / count;
    double spread = 0, bends = 0;
    for (const double size : sizes) spread += std::pow(size - mean, 2);
    for (std::size_t i = 2; i < sizes.size(); ++i) bends += std::pow(sizes[i] - 2 * sizes[i - 1] + sizes[i - 2], 2) / 6;
    return (on_a_line ? std::min(spread, bends) : spread) / count / (mean * mean);
  }

  /// Every fourth point of a lattice is a lattice too, so the sample can stop early if its blocks prove dear.
  std::vector<BlockIndex> run_affordable(const std::vector<BlockIndex>& indices) {
    std::vector<BlockIndex> run;
    for (const std::size_t first : {1, 3, 2, 0}) {
      if (!run.empty() && probes_.affordable(surveying_effort) < std::ssize(indices) / 8) break;
      for (std::size_t i = first; i < indices.size(); i += 4) run.push_back(probes_.at(indices[i]).index);
    }
    return run;
  }

  void sample(const Box& box, bool on_a_line) {
    constexpr i64 few_blocks = 36;  // a lattice cannot lie evenly on so few
    if (blocks_in(box) <= static_cast<double>(std::min(few_blocks, probes_.affordable(surveying_effort)))) {
      enumerate(box);
      return;
    }
    std::vector<BlockIndex> indices = lattice(box, std::clamp<i64>(probes_.affordable(surveying_effort), 3, 12));
    const double variance = relative_variance(indices, on_a_line);
    const i64 wanted = std::min<i64>(
        {std::llround(variance / (wanted_deviation * wanted_deviation)), probes_.affordable(surveying_effort), 240});
    if (static_cast<double>(wanted) >= blocks_in(box)) {
      enumerate(box);
      return;
    }
    if (wanted >= 24) indices = run_affordable(lattice(box, wanted / 12 * 12));
    for (const BlockIndex& index : indices) add(index, blocks_in(box) / static_cast<double>(indices.size()));
    // The first and the last block often have a job of their own.
    add({box[0].first, box[1].first, box[2].first}, 1);
    if (probes_.affordable(surveying_effort) > 0) add({box[0].last, box[1].last, box[2].last}, 1);
  }

  Probes& probes_;
  std::vector<Share> shares_;
};

}  // namespace

std::vector<Share> survey_grid(Probes& probes) { return Survey(probes).run(); }

}  // namespace roofcast::sass
