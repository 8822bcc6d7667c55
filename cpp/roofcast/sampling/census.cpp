#include "roofcast/sampling/census.hpp"

#include <algorithm>
#include <cmath>

#include "roofcast/sampling/hashing.hpp"

namespace roofcast::sampling {
namespace {

constexpr std::int64_t parts_per_split = 8;
constexpr double even_work = 0.1;  // A box is taken by its middle up to this spread of its corners' work.
// The same holds up to this share of the whole space's work, were it all as that of the busiest point.
constexpr double negligible_box = 1e-4;
constexpr std::size_t batch_points = 1024;

/// Holds the corners of a box, each once, and how far apart in that list the two ends of each axis are. A flat axis has
/// 0.
struct Corners {
  std::array<Index, 1 << space_axes> points{};
  std::size_t count = 1;
  std::array<std::size_t, space_axes> partner{};

  explicit Corners(const Box& box) {
    points[0] = box.first;
    for (int axis = 0; axis < space_axes; ++axis) {
      if (box.count[axis] == 1) continue;
      partner[axis] = count;
      for (std::size_t i = 0; i < count; ++i) (points[count + i] = points[i])[axis] += box.count[axis] - 1;
      count *= 2;
    }
  }
};

class CensusTaker {
 public:
  CensusTaker(const Box& space, Reader& reader) : space_(space), reader_(reader), strata_(space) {}

  Census run(std::size_t max_strata) && {
    std::vector<Box> boxes{space_};
    do {
      boxes = subdivide(boxes);
    } while (!boxes.empty() && worth_subdividing(boxes));
    open_.insert(open_.end(), boxes.begin(), boxes.end());
    const double points = points_in(open_);
    if (points > 4 * least_draws) try_out();
    const double affordable = std::max(reader_.affordable(), least_draws);
    if (points > affordable && open_.size() == 1) peel_open_box();
    for (const Box& box : open_) {
      const double draws = std::ceil(box.points() * affordable / points);
      draws >= box.points() ? list(box) : draw(box, draws);
    }
    read_listed();
    return {space_, std::move(strata_).joined(max_strata), points <= affordable};
  }

 private:
  static double points_in(const std::vector<Box>& boxes) {
    double points = 0;
    for (const Box& box : boxes) points += box.points();
    return points;
  }

  /// It is not where the corners are as many as the points. Half of what can be read is kept for the draws.
  [[nodiscard]] bool worth_subdividing(const std::vector<Box>& boxes) const {
    double corners = 0;
    for (const Box& box : boxes) corners += static_cast<double>(Corners(box).count);
    return 2 * corners < points_in(boxes) && 2 * corners < std::max(reader_.affordable(), 2 * least_draws);
  }

  /// Settles the boxes whose corners agree, and returns the parts of the others.
  std::vector<Box> subdivide(const std::vector<Box>& boxes) {
    std::vector<Index> points;
    for (const Box& box : boxes) {
      const Corners corners(box);
      points.insert(points.end(), corners.points.begin(), corners.points.begin() + corners.count);
    }
    std::vector<Reading> readings(points.size());
    reader_.read(points, readings);
    for (const Reading& reading : readings) most_work_ = std::max(most_work_, reading.work);
    std::vector<Box> parts;
    const Reading* next = readings.data();
    for (const Box& box : boxes) {
      const Corners corners(box);
      const std::span<const Reading> own(std::exchange(next, next + corners.count), corners.count);
      if (const int axis = axis_to_split(box, corners, own); axis >= 0) {
        split(box, axis, parts_per_split, parts);
      } else {
        settle(box, own);
      }
    }
    return parts;
  }

  /// Returns the longest axis along which two corners differ, or -1.
  [[nodiscard]] int axis_to_split(const Box& box, const Corners& corners, std::span<const Reading> readings) const {
    const auto differ = [&](const Reading& a, const Reading& b) {
      const double rise = std::abs(a.work - b.work);
      return a.sides != b.sides || (a.linear && b.linear && rise > even_work * std::max(a.work, b.work) &&
                                    rise * box.points() > negligible_box * most_work_ * space_.points());
    };
    int longest = -1;
    for (int axis = 0; axis < space_axes; ++axis) {
      for (std::size_t i = 0; i < corners.count; ++i) {
        const bool is_longer = longest < 0 || box.count[axis] > box.count[longest];
        if (is_longer && differ(readings[i], readings[i | corners.partner[axis]])) longest = axis;
      }
    }
    return longest;
  }

  /// Corners are often cheaper than the rest, so the reader learns from some draws what it can afford.
  void try_out() {
    std::array<Index, static_cast<std::size_t>(least_draws) / 2> points{};
    std::array<Reading, points.size()> readings{};
    for (std::size_t i = 0; i < points.size(); ++i)
      points[i] = space_.at((static_cast<double>(i) + 0.5) / points.size());
    reader_.read(points, readings);
  }

  /// The first and the last block often have a job of their own, which draws would miss.
  void peel_open_box() {
    for (int axis = 0; axis < space_axes; ++axis) {
      for (const Box& box : std::exchange(open_, {})) split(box, axis, 1, open_);
    }
  }

  /// The two ends become parts of their own, since most often only they differ.
  static void split(const Box& box, int axis, std::int64_t inner_parts, std::vector<Box>& parts) {
    const std::int64_t count = box.count[axis], inner = std::max<std::int64_t>(count - 2, 0);
    std::int64_t begin = 0;
    for (std::int64_t i = 0; i <= inner_parts + 1; ++i) {
      const std::int64_t end = i > inner_parts ? count : 1 + inner * i / inner_parts;
      if (end == begin) continue;
      Box& part = parts.emplace_back(box);
      part.first[axis] += begin;
      part.count[axis] = end - begin;
      begin = end;
    }
  }

  void settle(const Box& box, std::span<const Reading> corners) {
    Reading common = corners[0];
    double work = 0;
    for (const Reading& corner : corners) {
      common.linear &= corner.linear;
      common.telling &= corner.telling;
      common.unsure |= corner.unsure;
      work += corner.work / static_cast<double>(corners.size());
    }
    if (common.linear || corners.size() == 1) return strata_.add({box, box.points(), work}, common);
    open_.push_back(box);
  }

  void list(const Box& box) {
    box.for_each([&](const Index& index) { enlist(index, 1); });
  }

  /// Draws one point from anywhere in each of equal parts.
  void draw(const Box& box, double draws) {
    for (std::int64_t i = 0; i < static_cast<std::int64_t>(draws); ++i)
      enlist(
          box.at((static_cast<double>(i) + chance(mixed(mixed(box.first[0], box.first[1]), box.first[2]), i)) / draws),
          box.points() / draws);
  }

  void enlist(const Index& index, double points) {
    listed_.push_back(index);
    listed_points_.push_back(points);
    if (listed_.size() == batch_points) read_listed();
  }

  void read_listed() {
    if (listed_.empty()) return;
    std::vector<Reading> readings(listed_.size());
    reader_.read(listed_, readings);
    for (std::size_t i = 0; i < listed_.size(); ++i)
      strata_.add({{listed_[i]}, listed_points_[i], readings[i].work}, readings[i], true);
    listed_.clear();
    listed_points_.clear();
  }

  Box space_;
  Reader& reader_;
  Strata strata_;
  double most_work_ = 0;
  std::vector<Box> open_;  ///< The corners of these boxes do not tell what lies between them.
  std::vector<Index> listed_;
  std::vector<double> listed_points_;  ///< Each listed point stands for so many.
};

}  // namespace

double Census::deviation() const {
  double work = 0, variance = 0;
  for (const Stratum& stratum : strata) work += stratum.points * stratum.work;
  for (const Stratum& stratum : strata)
    variance += stratum.points_variance * std::pow(stratum.work - work / space.points(), 2);
  return work > 0 ? std::sqrt(variance) / work : 0;
}

Census take_census(const Box& space, Reader& reader, std::size_t max_strata) {
  return CensusTaker(space, reader).run(max_strata);
}

Census blind_census(const Box& space) {
  const Stratum all{.telling = space.points() == 1,
                    .unsure = true,
                    .points = space.points(),
                    .work = 1,
                    .position = 0.5,
                    .cells = {{space, space.points(), 1}}};
  return {space, {all}};
}

}  // namespace roofcast::sampling
