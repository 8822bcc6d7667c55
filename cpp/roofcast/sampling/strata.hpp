#pragma once

#include <map>
#include <utility>
#include <vector>

#include "roofcast/sampling/space.hpp"

namespace roofcast::sampling {

/// A cell is a box whose points read alike, or one point that stands for others.
struct Cell {
  Box box;
  double points = 1;
  double work = 0;  ///< It is read at the middle.
};

struct Stratum {
  std::uint64_t key = 0;
  bool telling = true;
  bool unsure = false;
  bool same_key = true;  ///< If not, it was joined from several, and is unsure.
  double points = 0;
  double points_variance = 0;  ///< It applies where they were counted from draws.
  double work = 0;             ///< This is the mean.
  double position = 0;         ///< This is the mean of what Box::position_of gives.
  std::vector<Cell> cells{};   ///< They come by rising work. Of very many, a fair choice is kept.
};

/// Collects cells into strata.
class Strata {
 public:
  explicit Strata(const Box& space) : space_(space) {}

  /// With `drawn`, the cell is one point that stands for the `cell.points` of which it was drawn.
  void add(const Cell& cell, const Reading& reading, bool drawn = false);
  /// Returns at most `limit` strata. Those of different keys are joined only if there are more keys than that.
  [[nodiscard]] std::vector<Stratum> joined(std::size_t limit) &&;

 private:
  struct Growing {
    Stratum stratum;
    double least_cell_points = 0;  ///< Smaller cells join the one before.
  };

  Box space_;
  std::map<std::pair<std::uint64_t, int>, Growing> by_key_and_level_;
  std::uint64_t cells_added_ = 0;
};

}  // namespace roofcast::sampling
