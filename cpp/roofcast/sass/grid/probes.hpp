#pragma once

#include <map>

#include "roofcast/sass/flow/scout.hpp"

namespace roofcast::sass {

/// A probe is a block that was run.
struct Probe {
  BlockIndex index{};
  Trace trace;
  double size = 0;
  double measure = 0;
  std::vector<const TracedAccess*> first_accesses;  ///< Each form has its first active one in a cached space, or null.
};

/// Runs blocks on demand, each once.
class Probes {
 public:
  explicit Probes(World& shared);

  const Probe& at(const BlockIndex& index);
  /// Tells how many more blocks can be run, at the mean cost so far, before the walk's effort reaches `limit`.
  [[nodiscard]] i64 affordable(Effort limit) const;
  [[nodiscard]] double mean_effort() const {
    return static_cast<double>(effort_) / static_cast<double>(probes_.size());
  }
  /// The result goes from 0 to 1, in launch order.
  [[nodiscard]] double position_of(const BlockIndex& index) const;
  [[nodiscard]] BlockIndex middle() const { return {grid[0] / 2, grid[1] / 2, grid[2] / 2}; }
  [[nodiscard]] const std::map<BlockIndex, Probe>& all() const { return probes_; }

  World& world;
  const BlockIndex grid;
  Taint steering = 0;  ///< It is gathered over all the blocks that were run.
  Taint addressing = 0;
  Guidance guidance;

 private:
  Machine machine_;
  Tracer tracer_;
  Effort effort_ = 0;
  std::map<BlockIndex, Probe> probes_;
};

inline BlockIndex moved_to(BlockIndex index, int axis, i64 position) {
  index[axis] = position;
  return index;
}

}  // namespace roofcast::sass
